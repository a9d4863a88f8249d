//! Calls every accessor. The fuzz targets use this too.

use std::hint::black_box;

use parentage_dex::*;

fn exhaust<T>(items: impl IntoIterator<Item = T>) {
    items.into_iter().for_each(|item| drop(black_box(item)));
}

pub(crate) fn use_everything(dex: &DexFile) {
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
    // Each line costs a pass over the debug info, so asking for all would starve the fuzzer.
    exhaust([0, code.len() / 2, code.len(), u32::MAX].map(|pc| code.line_of(pc)));
    for pc in (0..=code.len()).chain([u32::MAX]) {
        black_box(code.try_at(pc).is_some());
        let Ok(it) = code.instruction_at(pc) else { continue };
        black_box((it.a(), it.b(), it.c(), it.literal(), it.index(), it.proto_index()));
        black_box((it.as_payload(), it.array_payload()));
        exhaust(it.arguments().chain(it.targets()));
        exhaust(it.switch_payload().into_iter().flat_map(SwitchPayload::keys));
    }
}
