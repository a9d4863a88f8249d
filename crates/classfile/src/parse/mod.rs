//! Reads the structure of a class file.

use parentage_base::{AccessFlags, JdkRelease};

use crate::pool::Entry;
use crate::reader::Reader;
use crate::*;

#[derive(Clone, Copy, Debug)]
pub struct ParseOptions<'a> {
    pub release: JdkRelease,
    pub expected_name: Option<&'a [u8]>,
    pub trusted: bool,
    pub enable_preview: bool,
}

impl ParseOptions<'_> {
    pub fn new(release: JdkRelease) -> Self {
        Self { release, expected_name: None, trusted: false, enable_preview: false }
    }
}

type Checked<T> = Result<T, Box<Fault>>;

impl<'a> ClassFile<'a> {
    pub fn parse(bytes: &'a [u8], options: ParseOptions<'_>) -> Result<Self, Box<FormatError>> {
        class(bytes, options).map_err(|fault| {
            Box::new(FormatError {
                fault: *fault,
                loaded_interfaces: vec![],
                loaded_superclass: None,
            })
        })
    }
}

pub(crate) fn up_to_flags(file: &[u8]) -> Checked<(ConstantPool<'_>, Reader<'_>)> {
    let mut r = Reader(file);
    r.bytes(8)?;
    let count = r.u16()?;
    let mut entries = vec![Entry::default()];
    while entries.len() < count.into() {
        let byte = r.u8()?;
        let tag =
            Tag::from_byte(byte).filter(|tag| tag.since() < 99).ok_or(Fault::UnknownTag(byte))?;
        let at = (file.len() - r.remaining()) as u32;
        let (first, second) = match tag {
            Tag::Utf8 => (r.u16().and_then(|n| r.bytes(n.into()))?.len() as u16, at + 2),
            Tag::Integer | Tag::Float => r.bytes(4).map(|_| (0, at))?,
            Tag::Long | Tag::Double => r.bytes(8).map(|_| (0, at))?,
            Tag::Class | Tag::String | Tag::MethodType | Tag::Module | Tag::Package => {
                (r.u16()?, 0)
            }
            Tag::MethodHandle => (r.u8()?.into(), r.u16()?.into()),
            _ => (r.u16()?, r.u16()?.into()),
        };
        entries.push(Entry { tag: Some(tag), first, second });
        if matches!(tag, Tag::Long | Tag::Double) {
            entries.push(Entry::default());
        }
    }
    Ok((ConstantPool { file, entries }, r))
}

fn attributes<'a>(r: &mut Reader<'a>) -> Checked<Attributes<'a>> {
    let count = r.u16()?;
    let start = *r;
    for _ in 0..count {
        let (_, length) = (r.u16()?, r.u32()?);
        r.bytes(length as usize)?;
    }
    Ok(Attributes(r.since(start)))
}

fn class<'a>(bytes: &'a [u8], options: ParseOptions<'_>) -> Checked<ClassFile<'a>> {
    let (pool, mut r) = up_to_flags(bytes)?;
    let mut c = ClassFile::default();
    let mut header = Reader(&bytes[4..]);
    let (minor, major, release) = (header.u16()?, header.u16()?, options.release);
    if major > release.class_version() {
        return Err(Fault::UnsupportedVersion { major, minor, release }.into());
    }
    (c.minor_version, c.major_version) = (minor, major);
    c.flags = AccessFlags::from_bits_retain(r.u16()?);
    c.this_class = r.u16()?;
    c.name = pool.class_name(c.this_class).ok_or(Fault::BadIndex(c.this_class))?;
    if options.expected_name.is_some_and(|name| name != c.name) {
        return Err(Fault::WrongName { found: c.name.into() }.into());
    }
    c.superclass = pool.class_name(r.u16()?);
    c.interfaces = r.table()?;
    for is_method in [false, true] {
        for _ in 0..r.u16()? {
            let flags = AccessFlags::from_bits_retain(r.u16()?);
            let (name_index, descriptor_index) = (r.u16()?, r.u16()?);
            let name = pool.utf8(name_index).ok_or(Fault::BadIndex(name_index))?;
            let descriptor =
                pool.utf8(descriptor_index).ok_or(Fault::BadIndex(descriptor_index))?;
            let all = attributes(&mut r)?;
            if !is_method {
                let constant_value =
                    all.find(&pool, "ConstantValue").and_then(|b| Reader(b).u16().ok());
                c.fields.push(FieldInfo {
                    flags,
                    name_index,
                    name,
                    descriptor_index,
                    descriptor,
                    constant_value,
                    attributes: all,
                });
                continue;
            }
            let mut code = None;
            if let Some(mut r) = all.find(&pool, "Code").map(Reader) {
                let it = code.insert(Code::default());
                (it.max_stack, it.max_locals) = (r.u16()?, r.u16()?);
                it.bytes = r.u32().and_then(|n| r.bytes(n as usize))?;
                it.handlers = r.table()?;
                it.attributes = attributes(&mut r)?;
                for each in it.attributes.iter() {
                    match pool.utf8(each.name_index) {
                        Some(b"StackMapTable") if major >= 50 => {
                            it.stack_map_table = Some(each.bytes)
                        }
                        Some(b"LineNumberTable") => it.line_numbers.name_index = each.name_index,
                        Some(b"LocalVariableTable") => {
                            it.local_variables.name_index = each.name_index
                        }
                        _ => {}
                    }
                }
            }
            c.methods.push(MethodInfo {
                flags,
                name_index,
                name,
                descriptor_index,
                descriptor,
                code,
                attributes: all,
            });
        }
    }
    c.attributes = attributes(&mut r)?;
    for each in c.attributes.iter() {
        let mut r = Reader(each.bytes);
        match pool.utf8(each.name_index) {
            Some(b"SourceFile") => c.source_file = pool.utf8(r.u16()?),
            Some(b"NestHost") if major >= 55 => c.nest_host = pool.class_name(r.u16()?),
            Some(b"NestMembers") if major >= 55 => c.nest_members = r.table()?,
            Some(b"PermittedSubclasses") if major >= 61 => {
                c.permitted_subclasses = Some(r.table()?)
            }
            Some(b"BootstrapMethods") => {
                for _ in 0..r.u16()? {
                    c.bootstrap_methods
                        .push(BootstrapMethod { handle: r.u16()?, arguments: r.table()? });
                }
            }
            _ => {}
        }
    }
    c.pool = pool;
    Ok(c)
}
