//! Sisu's index of components.

use parentage_source::Source;

/// The names of the classes that a jar's index lists.
pub(super) fn components(source: &Source) -> Vec<String> {
    let index = source.text("META-INF/sisu/javax.inject.Named").unwrap_or_default();
    index.lines().map(|it| it.trim().to_owned()).collect()
}
