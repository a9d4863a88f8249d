//! The registers that each instruction reads and writes.

use crate::Kind::{Int, Long, Reference, Void};
use crate::{Call, Function, Kind, Op, Operand, Operator, Register};

impl Op {
    /// The register that it writes, with the kind of the value. That is `Void` for a move and a
    /// constant.
    #[inline]
    pub fn definition(mut self) -> Option<(Register, Kind)> {
        self.definition_mut().map(|(register, kind)| (*register, kind))
    }

    #[inline]
    pub(crate) fn definition_mut(&mut self) -> Option<(&mut Register, Kind)> {
        match self {
            Self::Move { to, .. } | Self::Const { to, .. } => Some((to, Void)),
            Self::Load { kind, to, .. }
            | Self::Negate { kind, to, .. }
            | Self::Convert { kind, to, .. }
            | Self::Binary { kind, to, .. }
            | Self::GetField { kind, to, .. }
            | Self::GetStatic { kind, to, .. }
            | Self::LoadElement { kind, to, .. } => Some((to, *kind)),
            Self::Compare { to, .. }
            | Self::InstanceOf { to, .. }
            | Self::ArrayLength { to, .. } => Some((to, Int)),
            Self::New { to, .. } | Self::NewArray { to, .. } | Self::NewMultiArray { to, .. } => {
                Some((to, Reference))
            }
            Self::Call(Call { result: Void, .. }) => None,
            Self::Call(Call { result, to, .. }) => Some((to, *result)),
            Self::CheckCast { .. }
            | Self::PutField { .. }
            | Self::PutStatic { .. }
            | Self::MonitorEnter { .. }
            | Self::MonitorExit { .. }
            | Self::Guard { .. }
            | Self::StoreElement { .. }
            | Self::FillArray { .. }
            | Self::If { .. }
            | Self::Goto { .. }
            | Self::Switch { .. }
            | Self::Return { .. }
            | Self::ReturnVoid
            | Self::Throw { .. } => None,
        }
    }

    /// Whether it can throw, and so reach a handler.
    #[inline]
    pub fn may_throw(self) -> bool {
        match self {
            Self::Binary { operator, kind, .. } => {
                matches!((operator, kind), (Operator::Divide | Operator::Remainder, Int | Long))
            }
            Self::Move { .. }
            | Self::Const { .. }
            | Self::Negate { .. }
            | Self::Convert { .. }
            | Self::Compare { .. }
            | Self::If { .. }
            | Self::Goto { .. }
            | Self::Switch { .. }
            | Self::Return { .. }
            | Self::ReturnVoid => false,
            _ => true,
        }
    }

    /// Whether control can go on to the next instruction.
    #[inline]
    pub fn falls_through(self) -> bool {
        !matches!(
            self,
            Self::Goto { .. }
                | Self::Switch { .. }
                | Self::Return { .. }
                | Self::ReturnVoid
                | Self::Throw { .. }
        )
    }
}

impl Function {
    /// Visits each register that an instruction reads, with the kind that it takes it for. That is
    /// `Void` for a move.
    pub fn for_each_use(&self, op: Op, mut visit: impl FnMut(Register, Kind)) {
        match op {
            Op::Const { .. }
            | Op::Load { .. }
            | Op::New { .. }
            | Op::GetStatic { .. }
            | Op::Goto { .. }
            | Op::ReturnVoid => {}
            Op::Move { from, .. } => visit(from, Void),
            Op::Negate { kind, from, .. } | Op::Convert { from_kind: kind, from, .. } => {
                visit(from, kind)
            }
            Op::Binary { operator, kind, left, right, .. } => {
                visit(left, kind);
                if let Operand::Register(right) = right {
                    visit(right, if kind == Long && operator.is_shift() { Int } else { kind });
                }
            }
            Op::Compare { kind, left, right, .. } => {
                visit(left, kind);
                visit(right, kind);
            }
            Op::If { kind, left, right, .. } => {
                visit(left, kind);
                if let Operand::Register(right) = right {
                    visit(right, kind);
                }
            }
            Op::InstanceOf { object, .. }
            | Op::CheckCast { object, .. }
            | Op::GetField { object, .. }
            | Op::MonitorEnter { object }
            | Op::MonitorExit { object }
            | Op::Guard { object, .. }
            | Op::ArrayLength { array: object, .. }
            | Op::FillArray { array: object }
            | Op::Throw { exception: object } => visit(object, Reference),
            Op::PutField { kind, value, object, .. } => {
                visit(object, Reference);
                visit(value, kind);
            }
            Op::PutStatic { kind, value, .. } | Op::Return { kind, value } => visit(value, kind),
            Op::NewArray { length: number, .. } | Op::Switch { key: number, .. } => {
                visit(number, Int)
            }
            Op::NewMultiArray { lengths, dimensions, .. } => {
                for length in lengths..lengths + Register::from(dimensions) {
                    visit(length, Int);
                }
            }
            Op::LoadElement { array, index, .. } => {
                visit(array, Reference);
                visit(index, Int);
            }
            Op::StoreElement { kind, value, array, index } => {
                visit(array, Reference);
                visit(index, Int);
                visit(value, kind);
            }
            Op::Call(call) => {
                for argument in self.arguments(call) {
                    if let Operand::Register(register) = argument.value {
                        visit(register, argument.kind);
                    }
                }
            }
        }
    }
}
