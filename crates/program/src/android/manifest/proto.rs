//! XML as aapt2 compiles it for a bundle: the fields of its `Resources.proto` that matter here.

use parentage_base::limits::MAX_MANIFEST_NAME_BYTES;
use prost::Message;

use super::element::{Attribute, Element};

#[derive(Message)]
struct XmlNode {
    #[prost(message, optional, tag = "1")]
    element: Option<XmlElement>,
}

#[derive(Message)]
struct XmlElement {
    #[prost(string, tag = "3")]
    name: String,
    #[prost(message, repeated, tag = "4")]
    attributes: Vec<XmlAttribute>,
    #[prost(message, repeated, tag = "5")]
    children: Vec<XmlNode>,
}

#[derive(Message)]
struct XmlAttribute {
    #[prost(string, tag = "1")]
    namespace: String,
    #[prost(string, tag = "2")]
    name: String,
    /// As it was written. A tool that adds an attribute may give only the compiled form.
    #[prost(string, tag = "3")]
    value: String,
    #[prost(uint32, tag = "5")]
    resource_id: u32,
    #[prost(message, optional, tag = "6")]
    compiled: Option<Item>,
}

#[derive(Message)]
struct Item {
    #[prost(message, optional, tag = "1")]
    reference: Option<()>,
    #[prost(message, optional, tag = "7")]
    primitive: Option<Primitive>,
}

#[derive(Message)]
struct Primitive {
    #[prost(uint32, optional, tag = "6")]
    decimal: Option<u32>,
    #[prost(uint32, optional, tag = "7")]
    hexadecimal: Option<u32>,
}

/// The root element; `None` if the document is damaged. The decoder limits its depth.
pub(super) fn parse(bytes: &[u8]) -> Option<Element> {
    element(XmlNode::decode(bytes).ok()?)
}

fn element(node: XmlNode) -> Option<Element> {
    let XmlElement { name, attributes, children } = node.element?;
    Some(Element {
        tag: name,
        attributes: attributes.into_iter().filter_map(attribute).collect(),
        children: children.into_iter().filter_map(element).collect(),
    })
}

/// `None` for one that does not matter, or whose value is a reference to a resource.
fn attribute(xml: XmlAttribute) -> Option<(Attribute, String)> {
    let plain = || Attribute::plain(&xml.name).filter(|_| xml.namespace.is_empty());
    let attribute = Attribute::of_resource(xml.resource_id).or_else(plain)?;
    let value = match xml.compiled {
        Some(Item { reference: Some(()), .. }) => return None,
        Some(Item { primitive: Some(number), .. }) => {
            number.decimal.or(number.hexadecimal)?.to_string()
        }
        _ => xml.value,
    };
    (value.len() <= MAX_MANIFEST_NAME_BYTES).then_some((attribute, value))
}
