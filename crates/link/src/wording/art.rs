//! ART's wording.

use parentage_base::Signature;
use parentage_base::descriptor::{FieldType, MethodDescriptor};
use parentage_base::name::{self, text};

/// `void a.B.f(int, java.lang.String)`.
pub fn pretty_method(class: &[u8], method: Signature<'_>) -> String {
    let descriptor = MethodDescriptor(method.descriptor);
    let parameters: Vec<_> = descriptor.parameters().map(|it| it.to_string()).collect();
    let (class, name) = (pretty_class(class), text(method.name));
    format!("{} {class}.{name}({})", descriptor.result(), parameters.join(", "))
}

/// `int a.B.f`.
pub fn pretty_field(class: &[u8], field: Signature<'_>) -> String {
    format!("{} {}.{}", FieldType(field.descriptor), pretty_class(class), text(field.name))
}

/// `a.B`, or `a.B[]`.
fn pretty_class(class: &[u8]) -> String {
    if name::is_array(class) { FieldType(class).to_string() } else { name::dotted(class) }
}
