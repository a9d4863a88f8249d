//! No bytes make the parser or an accessor panic.

use std::hint::black_box;

use parentage_dex::assembler::{DexWriter, mend_checksum};
use parentage_dex::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::sample::sample;

fn exhaust<T>(items: impl IntoIterator<Item = T>) {
    items.into_iter().for_each(|item| drop(black_box(item)));
}

fn use_everything(dex: &DexFile) {
    for index in (0..64).chain([0xffff, u32::MAX]) {
        black_box((dex.string(StringIndex(index)), dex.class_name(TypeIndex(index))));
        black_box((dex.field(FieldIndex(index)), dex.method(MethodIndex(index))));
        black_box(dex.method_handle(MethodHandleIndex(index)));
        exhaust(dex.call_site(CallSiteIndex(index)).into_iter().flat_map(|it| it.arguments));
        if let Some(proto) = dex.proto(ProtoIndex(index)) {
            black_box((proto.shorty(), proto.descriptor(), proto.parameters().count()));
        }
    }
    for class in dex.classes() {
        let declaration = class.declaration();
        assert_eq!(declaration.fields().len(), class.fields().count());
        assert_eq!(declaration.methods().len(), class.methods().count());
        assert!(class.has_same_definition(class));
        black_box(class.source_file());
        exhaust(class.annotation_types());
        class.methods().filter_map(|method| method.code).for_each(use_code);
    }
}

fn use_code(code: CodeItem<'_>) {
    exhaust(code.tries().flat_map(Try::handlers));
    exhaust(code.handler_lists().flatten());
    for pc in (0..=code.len()).chain([u32::MAX]) {
        black_box((code.line_of(pc), code.try_at(pc).is_some()));
        let Ok(it) = code.instruction_at(pc) else { continue };
        black_box((it.a(), it.b(), it.c(), it.literal(), it.index(), it.proto_index()));
        black_box((it.as_payload(), it.array_payload()));
        exhaust(it.arguments().chain(it.targets()));
        exhaust(it.switch_payload().into_iter().flat_map(SwitchPayload::keys));
    }
}

static FILES: std::sync::LazyLock<[Vec<u8>; 2]> = std::sync::LazyLock::new(|| {
    [sample(38).finish(), DexWriter::container(&[sample(41), sample(41)])]
});

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(35),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_refused_or_usable(
        file in 0..2_usize,
        edits in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), 0..4_u8], 1..5_usize), 1..4),
        cut in prop::option::weighted(0.05, any::<Index>()),
    ) {
        let mut bytes = FILES[file].clone();
        for (at, byte, run) in edits {
            let at = at.index(bytes.len());
            bytes[at..].iter_mut().take(run).for_each(|it| *it = byte);
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        mend_checksum(&mut bytes);
        if let Some(second) = bytes.get_mut(crate::word(&FILES[file], 32) as usize..) {
            mend_checksum(second);
        }
        let checked = DexFile::parse(bytes.clone(), Checks::All).map_err(|it| it.to_string());
        let trusted = DexFile::parse(bytes, Checks::Trusted);
        prop_assert!(trusted.is_ok() || checked.is_err());
        trusted.iter().flatten().for_each(use_everything);
    }
}
