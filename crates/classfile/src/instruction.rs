//! Splits code into instructions (JVMS 6.5). Whether the operands make sense is for the verifier.

use crate::Opcode;

/// Bytes that are no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause} at offset {pc}")]
pub struct BadInstruction {
    pub pc: u32,
    pub cause: BadInstructionCause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadInstructionCause {
    #[error("unknown opcode {0:#04x}")]
    UnknownOpcode(u8),
    #[error("the code ends inside the instruction")]
    Truncated,
    /// `wide` before an opcode that has no wide form.
    #[error("bad wide instruction")]
    BadWide,
    /// A `tableswitch` with `low > high`, or a `lookupswitch` with a negative count.
    #[error("bad switch")]
    BadSwitch,
}

/// One whole instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction<'a> {
    pub pc: u32,
    /// After `wide`, the opcode that it modifies.
    pub opcode: Opcode,
    bytes: &'a [u8],
}

impl<'a> Instruction<'a> {
    /// Decodes the start of `rest`, which lies at `pc` in its method.
    #[inline(always)]
    pub(crate) fn decode(rest: &'a [u8], pc: u32) -> Result<Self, BadInstruction> {
        let bad = |cause| BadInstruction { pc, cause };
        let &byte = rest.first().ok_or(bad(BadInstructionCause::Truncated))?;
        let opcode =
            Opcode::from_byte(byte).ok_or(bad(BadInstructionCause::UnknownOpcode(byte)))?;
        let (opcode, length) = match opcode.length() {
            Some(length) => (opcode, length),
            None => measure(opcode, rest, pc).map_err(bad)?,
        };
        let bytes = rest.get(..length).ok_or(bad(BadInstructionCause::Truncated))?;
        Ok(Self { pc, opcode, bytes })
    }

    /// The opcode and its operands, with `wide` if there is one.
    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    #[inline]
    pub fn is_wide(&self) -> bool {
        self.bytes.first() == Some(&(Opcode::Wide as u8))
    }

    #[inline]
    pub fn next_pc(&self) -> u32 {
        self.pc + self.bytes.len() as u32
    }

    #[inline(always)]
    pub fn pool_index(&self) -> Option<u16> {
        match self.opcode {
            Opcode::Ldc => self.bytes.get(1).copied().map(u16::from),
            opcode if names_constant(opcode) => self.operand(1).map(u16::from_be_bytes),
            _ => None,
        }
    }

    /// The local variable of a load, a store, `iinc` or `ret`.
    #[inline]
    pub fn local(&self) -> Option<u16> {
        use Opcode::*;
        let implied = |first: Opcode| Some((self.opcode as u16 - first as u16) % 4);
        match self.opcode {
            opcode if (Iload0..=Aload3).contains(&opcode) => implied(Iload0),
            opcode if (Istore0..=Astore3).contains(&opcode) => implied(Istore0),
            opcode if !has_wide_form(opcode) => None,
            _ if self.is_wide() => self.operand(2).map(u16::from_be_bytes),
            _ => self.bytes.get(1).copied().map(u16::from),
        }
    }

    /// Where an `if`, `goto` or `jsr` jumps to. It may lie outside the code.
    #[inline]
    pub fn branch_target(&self) -> Option<i64> {
        use Opcode::*;
        let offset = match self.opcode {
            GotoW | JsrW => i32::from_be_bytes(self.operand(1)?),
            opcode if (Ifeq..=Jsr).contains(&opcode) || matches!(opcode, Ifnull | Ifnonnull) => {
                i16::from_be_bytes(self.operand(1)?).into()
            }
            _ => return None,
        };
        Some(i64::from(self.pc) + i64::from(offset))
    }

    #[inline]
    pub fn switch(&self) -> Option<Switch<'a>> {
        if !matches!(self.opcode, Opcode::Tableswitch | Opcode::Lookupswitch) {
            return None;
        }
        let (padding, words) = self.bytes.get(1..)?.split_at_checked(padding_after(self.pc))?;
        let (default, low, cases) = match (self.opcode, words.as_chunks().0) {
            (Opcode::Tableswitch, [default, low, _high, cases @ ..]) => (default, Some(low), cases),
            (Opcode::Lookupswitch, [default, _count, cases @ ..]) => (default, None, cases),
            _ => return None,
        };
        let (default, low) = (i32::from_be_bytes(*default), low.copied().map(i32::from_be_bytes));
        Some(Switch { pc: self.pc, padding, default, low, cases })
    }

    /// Everywhere that this may jump to; for a switch, the default first.
    #[inline]
    pub fn targets(&self) -> impl Iterator<Item = i64> + use<'a> {
        let switch = self.switch();
        let first = self.branch_target().or(switch.map(|switch| switch.default_target()));
        first.into_iter().chain(switch.unwrap_or_default().targets())
    }

    /// Whether the next instruction may follow. It does after `jsr`, once the subroutine returns.
    #[inline]
    pub fn falls_through(&self) -> bool {
        use Opcode::*;
        !matches!(self.opcode, Goto | GotoW | Ret | Tableswitch | Lookupswitch | Athrow)
            && !(Ireturn..=Return).contains(&self.opcode)
    }

    #[inline]
    fn operand<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        self.bytes.get(at..)?.first_chunk().copied()
    }
}

#[inline(always)]
const fn names_constant(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Ldc | LdcW | Ldc2W | New | Anewarray | Checkcast | Instanceof | Multianewarray)
        || Getstatic as u8 <= opcode as u8 && opcode as u8 <= Invokedynamic as u8
}

/// Finds the instructions that name a constant, up to the first bad one. It does not branch on an
/// opcode, so it is several times as fast as decoding each.
#[derive(Debug, Default)]
pub struct ConstantUsers(Vec<u32>);

impl ConstantUsers {
    /// By first byte: the length, or zero where that alone does not tell; and whether it is a user.
    const KINDS: [(u8, bool); 256] = {
        let (mut kinds, mut byte) = ([(0, false); 256], 0);
        while let Some(opcode) = Opcode::from_byte(byte) {
            if let Some(length) = opcode.length() {
                kinds[byte as usize] = (length as u8, names_constant(opcode));
            }
            byte += 1;
        }
        kinds
    };

    /// The offset, the opcode and the pool index of each.
    #[inline]
    pub fn of(&mut self, code: &[u8]) -> impl Iterator<Item = (u32, Opcode, u16)> {
        if self.0.len() < code.len() {
            self.0.resize(code.len(), 0);
        }
        let (mut pc, mut count) = (0, 0);
        while let Some(&byte) = code.get(pc) {
            let (length, is_user) = Self::KINDS[usize::from(byte)];
            self.0[count] = pc as u32;
            count += usize::from(is_user);
            pc += match length {
                0 => Instruction::decode(&code[pc..], pc as u32)
                    .map_or(code.len(), |it| it.bytes.len()),
                _ => length.into(),
            };
        }
        self.0[..count].iter().map_while(|&pc| {
            let (opcode, index) = match code[pc as usize..] {
                [byte, index, ..] if byte == Opcode::Ldc as u8 => (byte, index.into()),
                [byte, high, low, ..] => (byte, u16::from_be_bytes([high, low])),
                _ => return None,
            };
            Some((pc, Opcode::from_byte(opcode)?, index))
        })
    }
}

#[inline]
fn has_wide_form(opcode: Opcode) -> bool {
    use Opcode::*;
    (Iload..=Aload).contains(&opcode)
        || (Istore..=Astore).contains(&opcode)
        || matches!(opcode, Iinc | Ret)
}

/// A switch's operands start at a multiple of four.
#[inline]
fn padding_after(pc: u32) -> usize {
    (3 - pc % 4) as usize
}

/// The effective opcode and the length of a switch or a `wide`.
#[cold]
fn measure(opcode: Opcode, rest: &[u8], pc: u32) -> Result<(Opcode, usize), BadInstructionCause> {
    use BadInstructionCause::*;
    if opcode == Opcode::Wide {
        return match Opcode::from_byte(*rest.get(1).ok_or(Truncated)?) {
            Some(Opcode::Iinc) => Ok((Opcode::Iinc, 6)),
            Some(opcode) if has_wide_form(opcode) => Ok((opcode, 4)),
            _ => Err(BadWide),
        };
    }
    let start = 1 + padding_after(pc);
    let word = |index: usize| {
        let bytes = rest.get(start + 4 * index..).and_then(<[u8]>::first_chunk).ok_or(Truncated)?;
        Ok(i64::from(i32::from_be_bytes(*bytes)))
    };
    let words = match (opcode, word(1)?) {
        (Opcode::Tableswitch, low) if low <= word(2)? => 3 + (word(2)? - low + 1),
        (Opcode::Lookupswitch, pairs @ 0..) => 2 + 2 * pairs,
        _ => return Err(BadSwitch),
    };
    Ok((opcode, usize::try_from(start as i64 + 4 * words).map_err(|_| Truncated)?))
}

/// The operands of a `tableswitch` or `lookupswitch`. Targets may lie outside the code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Switch<'a> {
    pc: u32,
    padding: &'a [u8],
    default: i32,
    /// The first key of a `tableswitch`.
    low: Option<i32>,
    cases: &'a [[u8; 4]],
}

impl<'a> Switch<'a> {
    pub fn padding(&self) -> &'a [u8] {
        self.padding
    }

    pub fn default_target(&self) -> i64 {
        i64::from(self.pc) + i64::from(self.default)
    }

    /// Each key with its target, in file order.
    #[inline]
    pub fn cases(&self) -> impl ExactSizeIterator<Item = (i32, i64)> + Clone + use<'a> {
        let Self { pc, low, cases, .. } = *self;
        let width = if low.is_some() { 1 } else { 2 };
        cases.chunks_exact(width).enumerate().map(move |(index, case)| {
            let key = low.map_or(i32::from_be_bytes(case[0]), |low| low + index as i32);
            (key, i64::from(pc) + i64::from(i32::from_be_bytes(case[width - 1])))
        })
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = i32> + Clone + use<'a> {
        self.cases().map(|(key, _)| key)
    }

    /// The targets of the cases, without the default.
    #[inline]
    pub fn targets(&self) -> impl ExactSizeIterator<Item = i64> + Clone + use<'a> {
        self.cases().map(|(_, target)| target)
    }
}

/// The instructions of a method, up to and including the first bad one.
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    rest: &'a [u8],
    pc: u32,
}

impl<'a> Instructions<'a> {
    #[inline]
    pub fn new(code: &'a [u8]) -> Self {
        Self { rest: code, pc: 0 }
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<Instruction<'a>, BadInstruction>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_empty() {
            return None;
        }
        let decoded = Instruction::decode(self.rest, self.pc);
        let length = decoded.map_or(self.rest.len(), |instruction| instruction.bytes.len());
        self.rest = &self.rest[length..];
        self.pc += length as u32;
        Some(decoded)
    }
}
