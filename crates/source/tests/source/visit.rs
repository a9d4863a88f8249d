//! Reads every entry. The fuzz targets use this too.

use parentage_source::{Reader, Source, SourceKind};

pub(crate) fn use_all_of(source: &Source) {
    let mut reader = Reader::default();
    for (entry, name) in source.entries() {
        assert_eq!(source.name(source.find(name).unwrap()), name);
        assert_eq!(source.artifact_of(name).is_some(), source.kind() == SourceKind::Jar);
        if let Ok(bytes) = source.read(entry, &mut reader) {
            let signers = source.signers(entry, &bytes);
            assert!(source.is_signed() || signers.is_ok_and(|it| it.is_empty()));
        }
    }
}
