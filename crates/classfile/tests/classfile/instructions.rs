use parentage_classfile::BadInstructionCause::*;
use parentage_classfile::Opcode::*;
use parentage_classfile::{BadInstruction, Instruction, Instructions, Opcode};

/// The instruction after `pc` no-ops.
fn decode(pc: usize, bytes: &[u8]) -> Result<Instruction<'static>, BadInstruction> {
    let all: Vec<_> = Instructions::new([&vec![0; pc], bytes].concat().leak()).collect();
    assert_eq!(all.len(), pc + 1);
    all[pc]
}

fn switch(opcode: Opcode, padding: usize, words: &[i32]) -> Vec<u8> {
    let operands = words.iter().flat_map(|word| word.to_be_bytes());
    [opcode as u8].into_iter().chain(vec![0; padding]).chain(operands).collect()
}

#[test]
fn operands() {
    for (bytes, opcode, local, pool_index, target, falls_through) in [
        (&[0x2d][..], Aload3, Some(3), None, None, true),
        (&[0x40], Lstore1, Some(1), None, None, true),
        (&[0x15, 9], Iload, Some(9), None, None, true),
        (&[0xc4, 0x84, 1, 2, 0, 1], Iinc, Some(258), None, None, true),
        (&[0xc4, 0xa9, 1, 0], Ret, Some(256), None, None, false),
        (&[0x12, 7], Ldc, None, Some(7), None, true),
        (&[0xb9, 1, 0, 1, 0], Invokeinterface, None, Some(256), None, true),
        (&[0xc6, 0xff, 0xfb], Ifnull, None, None, Some(-3), true),
        (&[0xc8, 0, 1, 0, 0], GotoW, None, None, Some(65538), false),
        (&[0xb0], Areturn, None, None, None, false),
    ] {
        let it = decode(2, bytes).unwrap();
        assert_eq!((it.opcode, it.local(), it.pool_index()), (opcode, local, pool_index));
        assert_eq!((it.branch_target(), it.falls_through()), (target, falls_through));
        assert_eq!((it.bytes(), it.is_wide()), (bytes, bytes[0] == 0xc4));
    }
}

#[test]
fn switches_at_every_alignment() {
    for pc in 0..4 {
        for (opcode, words, keys) in [
            (Tableswitch, &[9, i32::MAX - 1, i32::MAX, 20, -30][..], [i32::MAX - 1, i32::MAX]),
            (Lookupswitch, &[9, 2, -5, 20, 7, -30], [-5, 7]),
        ] {
            let instruction = decode(pc, &switch(opcode, 3 - pc, words)).unwrap();
            assert!(instruction.switch().unwrap().keys().eq(keys));
            assert!(instruction.targets().eq([9, 20, -30].map(|offset| pc as i64 + offset)));
        }
    }
}

#[test]
fn decoding_ends_at_a_bad_instruction() {
    for (bytes, cause) in [
        (vec![0xca, 0], UnknownOpcode(0xca)),
        (vec![0x11, 0], Truncated),
        (vec![0xc4, 0, 0, 0], BadWide),
        (switch(Tableswitch, 0, &[0, 1, 0]), BadSwitch),
        (switch(Tableswitch, 0, &[0, i32::MIN, i32::MAX]), Truncated),
        (switch(Lookupswitch, 0, &[0, -1]), BadSwitch),
    ] {
        assert_eq!(decode(3, &bytes), Err(BadInstruction { pc: 3, cause }));
    }
}
