//! Lays out one dex file.

use parentage_base::name;

use super::pool::Pool;
use super::{Class, Code, DexWriter, Member, Ref, Value};
use crate::Section;
use crate::annotation::VISIBLE_AT_RUN_TIME;
use crate::debug::{ONLY_RECORD_POSITION, op};
use crate::header::{CONTAINER_VERSION, Header, LITTLE_ENDIAN};
use crate::index::NO_INDEX;
use crate::value::tag;

/// The file that starts `base` bytes into its container, without its checksum.
pub(super) fn file(dex: &DexWriter, base: u32) -> Vec<u8> {
    let mut pool = Pool::default();
    Writer { pool: &mut pool, base, bytes: Vec::new(), map: Vec::new() }.file(dex);
    Writer { pool: &mut pool, base, bytes: Vec::new(), map: Vec::new() }.file(dex)
}

struct Writer<'a> {
    pool: &'a mut Pool,
    base: u32,
    bytes: Vec<u8>,
    /// Each section, its number of items, and its offset.
    map: Vec<(Section, u32, u32)>,
}

impl Writer<'_> {
    fn file(mut self, dex: &DexWriter) -> Vec<u8> {
        self.reserve(Section::Header, 1, Header::size_in(dex.version));
        let Pool { strings, types, protos, fields, methods, handles, call_sites } = &*self.pool;
        let counts = [strings.len(), types.len(), protos.len(), fields.len(), methods.len()];
        let counts = counts.into_iter().chain([dex.classes.len(), call_sites.len(), handles.len()]);
        let tables = self.each(counts.zip(Section::TABLES), |w, (count, (section, row_bytes))| {
            [count as u32, w.reserve(section, count, row_bytes)]
        });
        let data_start = self.offset();
        let rows = self.data_and_tables(&dex.classes);
        let map_offset = self.item(Section::MapList);
        self.words([self.map.len() as u32]);
        for (section, count, offset) in self.map.clone() {
            self.words([section.code().into(), count, offset]);
        }

        let size = self.bytes.len() as u32;
        let mut front = vec![size, Header::size_in(dex.version), LITTLE_ENDIAN, 0, 0, map_offset];
        front.extend(tables[..6].as_flattened());
        if dex.version >= CONTAINER_VERSION {
            front.extend([0, 0, 0, self.base]);
        } else {
            front.extend([size - data_start, data_start]);
        }
        let data = self.bytes.split_off((data_start - self.base) as usize);
        self.bytes = format!("dex\n{:03}", dex.version).into_bytes();
        self.bytes.resize(32, 0);
        self.words(front.into_iter().chain(rows));
        [self.bytes, data].concat()
    }

    /// Writes the data section, and returns the words of the tables that come before it.
    fn data_and_tables(&mut self, classes: &[Class]) -> Vec<u32> {
        let classes: Vec<_> = classes.iter().map(|class| self.sorted(class)).collect();
        let codes = || classes.iter().flat_map(|it| &it.members).flat_map(|it| &it.code);
        let debug_infos = self.each(codes(), Self::debug_info);
        let code = self.each(codes().zip(debug_infos), |w, (code, info)| w.code(code, info));
        let mut code = code.into_iter();
        let class_data = self.each(&classes, |w, class| w.class_data(class, &mut code));
        let directories = self.annotations(&classes);
        let static_values = self.each(&classes, Self::static_values);
        let call_sites = self.each(self.pool.call_sites.clone(), |w, it| w.encoded_array(&it));
        let interfaces = self.each(&classes, |w, class| {
            let types = w.each(&class.interfaces, |w, name| w.pool.index(&Ref::class(name)));
            w.type_list(&types)
        });
        let mut class_defs = Vec::new();
        for (at, class) in classes.iter().enumerate() {
            let mut index = |it: Option<Ref>| it.map_or(NO_INDEX, |it| self.pool.index(&it));
            class_defs.extend([
                index(Some(Ref::class(&class.name))),
                class.flags.bits().into(),
                index(class.superclass.as_deref().map(Ref::class)),
                interfaces[at],
                index(class.source_file.as_deref().map(Ref::string)),
                directories[at],
                class_data[at],
                static_values[at],
            ]);
        }

        let protos = self.each(self.pool.protos.clone(), |w, proto| {
            let parameters = w.each(&proto.1, |w, it| w.pool.type_id(it));
            [w.pool.shorty(&proto), w.pool.type_id(&proto.0), w.type_list(&parameters)]
        });
        let mut rows = self.each(self.pool.strings.clone(), |w, it| w.string_data(&it));
        let pool = &mut *self.pool;
        rows.extend(pool.types.clone().iter().map(|it| pool.string(it)));
        rows.extend(protos.as_flattened());
        for (class, name, descriptor) in &pool.fields.clone() {
            rows.extend([pool.type_id(class) | pool.type_id(descriptor) << 16, pool.string(name)]);
        }
        for (class, name, proto) in &pool.methods.clone() {
            rows.extend([pool.type_id(class) | pool.proto(proto) << 16, pool.string(name)]);
        }
        rows.extend(class_defs.into_iter().chain(call_sites));
        for (kind, member) in &pool.handles.clone() {
            rows.extend([*kind as u32, pool.index(member)]);
        }
        rows
    }

    /// The class with its members in the order of a `class_data_item`.
    fn sorted(&mut self, class: &Class) -> Class {
        let mut class = class.clone();
        class.members.sort_by_cached_key(|member| (list_of(member), self.pool.index(&member.id)));
        class
    }

    fn debug_info(&mut self, code: &Code) -> u32 {
        if code.lines.is_empty() {
            return 0;
        }
        let offset = self.item(Section::DebugInfo);
        self.bytes.extend([0, 0]);
        let mut last = (0, 0);
        for &(pc, line) in &code.lines {
            self.bytes.push(op::ADVANCE_PC);
            self.unsigned(pc - last.0);
            self.bytes.push(op::ADVANCE_LINE);
            write_signed(&mut self.bytes, line.wrapping_sub(last.1) as i32);
            self.bytes.push(ONLY_RECORD_POSITION);
            last = (pc, line);
        }
        self.bytes.push(op::END_SEQUENCE);
        offset
    }

    fn code(&mut self, code: &Code, debug_info: u32) -> u32 {
        let offset = self.item(Section::Code);
        self.units([code.registers, code.ins.unwrap_or(0), code.outs, code.tries.len() as u16]);
        self.words([debug_info, code.pc()]);
        let mut units = code.units.clone();
        for (at, target) in &code.references {
            units[*at] = self.pool.index(target) as u16;
        }
        self.units(units);
        if code.tries.is_empty() {
            return offset;
        }
        self.align(4);
        let mut lists = Vec::new();
        write_unsigned(&mut lists, code.tries.len() as u32);
        for (covered, handlers) in &code.tries {
            self.words([covered.start]);
            self.units([covered.len() as u16, lists.len() as u16]);
            let typed = handlers.iter().filter(|it| it.0.is_some()).count() as i32;
            write_signed(&mut lists, if handlers.len() as i32 > typed { -typed } else { typed });
            for (class, target) in handlers {
                class.iter().for_each(|class| write_unsigned(&mut lists, self.pool.index(class)));
                write_unsigned(&mut lists, *target);
            }
        }
        self.bytes.extend(lists);
        offset
    }

    fn class_data(&mut self, class: &Class, code: &mut impl Iterator<Item = u32>) -> u32 {
        if class.members.is_empty() {
            return 0;
        }
        let offset = self.item(Section::ClassData);
        let lists = [0, 1, 2, 3].map(|n| class.members.iter().filter(move |it| list_of(it) == n));
        lists.iter().for_each(|list| self.unsigned(list.clone().count() as u32));
        for list in lists {
            let mut last = 0;
            for member in list {
                let index = self.pool.index(&member.id);
                // In the first pass the members are not yet in order.
                self.unsigned(index.wrapping_sub(std::mem::replace(&mut last, index)));
                self.unsigned(member.flags);
                if let Ref::Method(..) = member.id {
                    self.unsigned(member.code.as_ref().and_then(|_| code.next()).unwrap_or(0));
                }
            }
        }
        offset
    }

    /// Returns the offset of each class's directory.
    fn annotations(&mut self, classes: &[Class]) -> Vec<u32> {
        let sets = classes.iter().flat_map(|class| {
            [&class.annotations].into_iter().chain(class.members.iter().map(|it| &it.annotations))
        });
        let sets = self.each(sets, |w, set| w.each(set, Self::annotation));
        let sets = self.each(sets, |w, mut set| {
            if set.is_empty() {
                return 0;
            }
            set.sort();
            let offset = w.item(Section::AnnotationSet);
            w.words([set.len() as u32].into_iter().chain(set.iter().map(|it| it.1)));
            offset
        });
        let mut sets = sets.into_iter();
        self.each(classes, |w, class| {
            let class_set = sets.next().unwrap_or(0);
            let mut rows = [Vec::new(), Vec::new()];
            for (member, set) in class.members.iter().zip(&mut sets).filter(|it| it.1 != 0) {
                rows[list_of(member) / 2].push([w.pool.index(&member.id), set]);
            }
            if class_set == 0 && rows.iter().all(Vec::is_empty) {
                return 0;
            }
            rows.iter_mut().for_each(|rows| rows.sort());
            let offset = w.item(Section::AnnotationsDirectory);
            w.words([class_set, rows[0].len() as u32, rows[1].len() as u32, 0]);
            w.words(rows.concat().into_flattened());
            offset
        })
    }

    /// Returns the index of its type, and its offset.
    fn annotation(&mut self, annotation: &Value) -> (u32, u32) {
        let Value::Annotation(class, elements) = annotation else { unreachable!() };
        let offset = self.item(Section::Annotation);
        self.bytes.push(VISIBLE_AT_RUN_TIME);
        (self.encoded_annotation(class, elements), offset)
    }

    fn encoded_annotation(&mut self, class: &str, elements: &[(String, Value)]) -> u32 {
        let class = self.pool.index(&Ref::class(class));
        self.unsigned(class);
        self.unsigned(elements.len() as u32);
        let mut elements = self.each(elements, |w, it| (w.pool.index(&Ref::string(&it.0)), &it.1));
        elements.sort_by_key(|it| it.0);
        for (name, value) in elements {
            self.unsigned(name);
            self.value(value);
        }
        class
    }

    fn static_values(&mut self, class: &Class) -> u32 {
        let Some(last) = class.members.iter().rposition(|it| it.value.is_some()) else { return 0 };
        let value_of = |field: &Member| field.value.clone().unwrap_or_else(|| default_of(field));
        self.encoded_array(&class.members[..=last].iter().map(value_of).collect::<Vec<_>>())
    }

    fn encoded_array(&mut self, values: &[Value]) -> u32 {
        let offset = self.item(Section::EncodedArray);
        self.values(values);
        offset
    }

    fn values(&mut self, values: &[Value]) {
        self.unsigned(values.len() as u32);
        values.iter().for_each(|value| self.value(value));
    }

    fn value(&mut self, value: &Value) {
        let mut number = |tag: u8, bytes: &[u8]| {
            self.bytes.push(tag | (bytes.len() as u8 - 1) << 5);
            self.bytes.extend(bytes);
        };
        match value {
            Value::Byte(it) => number(tag::BYTE, &it.to_le_bytes()),
            Value::Short(it) => number(tag::SHORT, &it.to_le_bytes()),
            Value::Char(it) => number(tag::CHAR, &it.to_le_bytes()),
            Value::Int(it) => number(tag::INT, &it.to_le_bytes()),
            Value::Long(it) => number(tag::LONG, &it.to_le_bytes()),
            Value::Float(it) => number(tag::FLOAT, &it.to_le_bytes()),
            Value::Double(it) => number(tag::DOUBLE, &it.to_le_bytes()),
            Value::Ref(target) => number(tag_of(target), &self.pool.index(target).to_le_bytes()),
            Value::Boolean(it) => self.bytes.push(tag::BOOLEAN | u8::from(*it) << 5),
            Value::Null => self.bytes.push(tag::NULL),
            Value::Raw(bytes) => self.bytes.extend(bytes),
            Value::Array(values) => {
                self.bytes.push(tag::ARRAY);
                self.values(values);
            }
            Value::Annotation(class, elements) => {
                self.bytes.push(tag::ANNOTATION);
                self.encoded_annotation(class, elements);
            }
        }
    }

    fn type_list(&mut self, types: &[u32]) -> u32 {
        if types.is_empty() {
            return 0;
        }
        let offset = self.item(Section::TypeList);
        self.words([types.len() as u32]);
        self.units(types.iter().map(|&index| index as u16));
        offset
    }

    fn string_data(&mut self, string: &[u16]) -> u32 {
        let offset = self.item(Section::StringData);
        self.unsigned(string.len() as u32);
        self.bytes.extend(&*name::encode(&String::from_utf16_lossy(string)));
        self.bytes.push(0);
        offset
    }

    fn each<T, R>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> R,
    ) -> Vec<R> {
        items.into_iter().map(|item| write(self, item)).collect()
    }

    /// Leaves room for a table, and returns its offset.
    fn reserve(&mut self, section: Section, count: usize, row_bytes: u32) -> u32 {
        if count == 0 {
            return 0;
        }
        let offset = self.offset();
        self.map.push((section, count as u32, offset));
        self.bytes.resize(self.bytes.len() + count * row_bytes as usize, 0);
        offset
    }

    /// Starts an item, and returns its offset.
    fn item(&mut self, section: Section) -> u32 {
        self.align(section.alignment());
        match self.map.last_mut() {
            Some((last, count, _)) if *last == section => *count += 1,
            _ => self.map.push((section, 1, self.offset())),
        }
        self.offset()
    }

    fn offset(&self) -> u32 {
        self.base + self.bytes.len() as u32
    }

    fn align(&mut self, alignment: u32) {
        self.bytes.resize(self.bytes.len().next_multiple_of(alignment as usize), 0);
    }

    fn units(&mut self, units: impl IntoIterator<Item = u16>) {
        self.bytes.extend(units.into_iter().flat_map(u16::to_le_bytes));
    }

    fn words(&mut self, words: impl IntoIterator<Item = u32>) {
        self.bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
    }

    fn unsigned(&mut self, value: u32) {
        write_unsigned(&mut self.bytes, value);
    }
}

/// Which of a `class_data_item`'s four lists holds the member.
fn list_of(member: &Member) -> usize {
    2 * usize::from(matches!(member.id, Ref::Method(..))) + usize::from(!member.is_in_first_list)
}

fn default_of(field: &Member) -> Value {
    let Ref::Field(_, _, descriptor) = &field.id else { unreachable!() };
    match descriptor.as_str() {
        "Z" => Value::Boolean(false),
        "B" => Value::Byte(0),
        "S" => Value::Short(0),
        "C" => Value::Char(0),
        "I" => Value::Int(0),
        "J" => Value::Long(0),
        "F" => Value::Float(0.0),
        "D" => Value::Double(0.0),
        _ => Value::Null,
    }
}

fn tag_of(target: &Ref) -> u8 {
    match target {
        Ref::String(_) => tag::STRING,
        Ref::Type(_) => tag::TYPE,
        Ref::Proto(_) => tag::METHOD_TYPE,
        Ref::Field(..) => tag::FIELD,
        Ref::Method(..) => tag::METHOD,
        Ref::MethodHandle(..) => tag::METHOD_HANDLE,
        Ref::CallSite(_) => panic!("a call site is not a value"),
    }
}

fn write_unsigned(bytes: &mut Vec<u8>, mut value: u32) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

fn write_signed(bytes: &mut Vec<u8>, mut value: i32) {
    while !(-0x40..0x40).contains(&value) {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8 & 0x7f);
}
