//! The sorted tables that indices point into.

use parentage_base::descriptor::MethodDescriptor;

use super::{Ref, Value};
use crate::HandleKind;

/// In UTF-16, by which the format sorts. All other tables sort as their strings do.
pub(super) type Text = Vec<u16>;

/// The result, and the parameters.
pub(super) type Proto = (Text, Vec<Text>);

/// An index holds only once everything has been added, so a file is written twice.
#[derive(Default)]
pub(super) struct Pool {
    pub(super) strings: Vec<Text>,
    pub(super) types: Vec<Text>,
    pub(super) protos: Vec<Proto>,
    pub(super) fields: Vec<(Text, Text, Text)>,
    pub(super) methods: Vec<(Text, Text, Proto)>,
    pub(super) handles: Vec<(HandleKind, Ref)>,
    pub(super) call_sites: Vec<Vec<Value>>,
}

impl Pool {
    pub(super) fn index(&mut self, target: &Ref) -> u32 {
        match target {
            Ref::String(string) => self.string(&text(string)),
            Ref::Type(descriptor) => self.type_id(&text(descriptor)),
            Ref::Proto(descriptor) => self.proto(&split(descriptor)),
            Ref::Field(class, name, descriptor) => {
                let field = (text(class), text(name), text(descriptor));
                self.type_id(&field.0);
                self.string(&field.1);
                self.type_id(&field.2);
                sorted_place(&mut self.fields, &field)
            }
            Ref::Method(class, name, descriptor) => {
                let method = (text(class), text(name), split(descriptor));
                self.type_id(&method.0);
                self.string(&method.1);
                self.proto(&method.2);
                sorted_place(&mut self.methods, &method)
            }
            Ref::MethodHandle(kind, member) => {
                self.index(member);
                place(&mut self.handles, (*kind, Ref::clone(member)))
            }
            Ref::CallSite(values) => place(&mut self.call_sites, values.clone()),
        }
    }

    pub(super) fn string(&mut self, string: &Text) -> u32 {
        sorted_place(&mut self.strings, string)
    }

    pub(super) fn type_id(&mut self, descriptor: &Text) -> u32 {
        self.string(descriptor);
        sorted_place(&mut self.types, descriptor)
    }

    pub(super) fn proto(&mut self, proto: &Proto) -> u32 {
        self.shorty(proto);
        for descriptor in proto.1.iter().chain([&proto.0]) {
            self.type_id(descriptor);
        }
        sorted_place(&mut self.protos, proto)
    }

    pub(super) fn shorty(&mut self, (result, parameters): &Proto) -> u32 {
        let letter = |it: &Text| if it[0] == b'['.into() { b'L'.into() } else { it[0] };
        self.string(&[result].into_iter().chain(parameters).map(letter).collect())
    }
}

fn text(string: &str) -> Text {
    string.encode_utf16().collect()
}

fn split(descriptor: &str) -> Proto {
    let descriptor = MethodDescriptor(descriptor.as_bytes());
    let part = |bytes| text(&String::from_utf8_lossy(bytes));
    (part(descriptor.result().0), descriptor.parameters().map(|it| part(it.0)).collect())
}

fn sorted_place<T: Ord + Clone>(table: &mut Vec<T>, item: &T) -> u32 {
    let found = table.binary_search(item);
    found.inspect_err(|&place| table.insert(place, item.clone())).unwrap_or_else(|it| it) as u32
}

fn place<T: PartialEq>(table: &mut Vec<T>, item: T) -> u32 {
    table.iter().position(|it| *it == item).unwrap_or_else(|| {
        table.push(item);
        table.len() - 1
    }) as u32
}
