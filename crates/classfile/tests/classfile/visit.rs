//! Calls every accessor. The fuzz targets use this too.

use std::hint::black_box;

use parentage_classfile::{ClassFile, ConstantUsers};

pub(crate) fn visit(class: &ClassFile<'_>) {
    black_box((class.declaration(), class.annotation_types().count()));
    black_box(class.attributes().find(class.pool(), "Record"));
    black_box((class.inner_classes().last(), class.enclosing_method(), class.record_components()));
    black_box((class.source_file(), class.renamed(b"p/Other")));
    for index in 0..=class.pool().len() as u16 {
        black_box((
            class.pool().get(index),
            class.bootstrap_method(index).map(|it| it.arguments().max()),
        ));
    }
    for code in class.methods().iter().filter_map(|method| method.code) {
        black_box((code.handlers().last(), code.local_variables().last(), code.line_of(3)));
        if let Ok(all) = code.instructions().collect::<Result<Vec<_>, _>>() {
            let users = all.iter().filter_map(|it| Some((it.pc, it.opcode, it.pool_index()?)));
            assert!(users.eq(ConstantUsers::default().of(code.bytes)));
        }
        black_box(ConstantUsers::default().of(code.bytes).count());
        let anywhere = (0..20).map(|pc| code.instruction_at(pc));
        for it in code.instructions().chain(anywhere).flatten() {
            black_box((it.local(), it.pool_index(), it.next_pc(), it.targets().max()));
        }
    }
}
