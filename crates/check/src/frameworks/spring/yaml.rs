//! A YAML file as properties: `a: {b: [x]}` is `a.b[0]=x`.

use hashbrown::HashMap;
use parentage_base::limits::{MAX_SPRING_DEPTH, MAX_SPRING_YAML_BYTES};
use saphyr_parser::{Event, Parser, ScalarStyle};

type Pairs = Vec<(String, String)>;

/// A mapping or a sequence that has not ended. Its keys are relative to it.
#[derive(Default)]
struct Collection {
    anchor: usize,
    is_mapping: bool,
    pairs: Pairs,
    /// The key that waits for its value.
    key: Option<String>,
    length: usize,
}

/// The pairs of each document. Of two with one key, the later counts.
pub(super) fn documents(text: &str) -> Result<Vec<Pairs>, String> {
    let mut documents = Vec::new();
    let mut open: Vec<Collection> = Vec::new();
    let mut anchors: HashMap<usize, Pairs> = HashMap::new();
    let mut bytes = 0;
    for event in Parser::new_from_str(text) {
        let (node, anchor) = match event.map_err(|it| it.to_string())?.0 {
            event @ (Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _)) => {
                if open.len() == MAX_SPRING_DEPTH {
                    return Err(format!("it nests more than {MAX_SPRING_DEPTH} levels deep"));
                }
                let is_mapping = matches!(event, Event::MappingStart(..));
                open.push(Collection { anchor, is_mapping, ..Collection::default() });
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => {
                let Some(ended) = open.pop() else { continue };
                (ended.pairs, ended.anchor)
            }
            Event::Scalar(text, style, anchor, _) => {
                let is_key = open.last().is_some_and(|it| it.is_mapping && it.key.is_none());
                let is_plain = style == ScalarStyle::Plain && !is_key;
                let text = if is_plain { plain_value(&text) } else { &text };
                (vec![(String::new(), text.to_owned())], anchor)
            }
            Event::Alias(anchor) => (anchors.get(&anchor).cloned().unwrap_or_default(), 0),
            _ => continue,
        };
        // Aliases of aliases can spell out far more than the file holds.
        let prefix = open.last().and_then(|it| it.key.as_ref()).map_or(0, String::len);
        bytes +=
            node.iter().map(|(key, value)| 8 + prefix + key.len() + value.len()).sum::<usize>();
        if bytes > MAX_SPRING_YAML_BYTES {
            return Err(format!("it spells out more than {} MiB", MAX_SPRING_YAML_BYTES >> 20));
        }
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.add(node),
            None => documents.push(node),
        }
    }
    Ok(documents)
}

impl Collection {
    fn add(&mut self, mut node: Pairs) {
        let prefix = if !self.is_mapping {
            self.length += 1;
            format!("[{}]", self.length - 1)
        } else if let Some(key) = self.key.take() {
            key
        } else {
            self.key = Some(node.pop().unwrap_or_default().1);
            return;
        };
        if prefix == "<<" {
            // What is merged in yields to the mapping's own keys. A list of mappings has indices.
            for (key, _) in node.iter_mut().filter(|(key, _)| key.starts_with('[')) {
                *key = key.split_once("].").map_or("", |it| it.1).to_owned();
            }
            node.append(&mut self.pairs);
            self.pairs = node;
            return;
        }
        for (key, value) in node {
            let dot = if key.is_empty() || key.starts_with('[') { "" } else { "." };
            self.pairs.push((format!("{prefix}{dot}{key}"), value));
        }
    }
}

/// Spring reads YAML 1.1, in which `on` and `no` are booleans.
fn plain_value(text: &str) -> &str {
    match text {
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" => "true",
        "no" | "No" | "NO" | "off" | "Off" | "OFF" => "false",
        "~" | "null" | "Null" | "NULL" => "",
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::documents;

    fn lines(text: &str) -> Vec<String> {
        let line = |pairs: Vec<(String, String)>| {
            pairs.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" ")
        };
        documents(text).unwrap().into_iter().map(line).collect()
    }

    #[test]
    fn nodes_become_keys() {
        let text = "a: {b: [x, {c: off}], on: 'on'}\n---\nd: &d {e: 1}\nf: {e: 2, <<: *d}";
        assert_eq!(lines(text), ["a.b[0]=x a.b[1].c=false a.on=on", "d.e=1 f.e=1 f.e=2"]);
    }

    #[test]
    fn depth_and_aliases_are_bounded() {
        assert!(documents(&"- ".repeat(500)).unwrap_err().contains("levels deep"));
        let mut text = "a0: &a0 [x]\n".to_owned();
        for level in 0..40 {
            text += &format!("a{0}: &a{0} [*a{level}, *a{level}]\n", level + 1);
        }
        assert!(documents(&text).unwrap_err().contains("MiB"));
    }
}
