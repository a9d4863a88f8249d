//! What the two formats share in becoming [`Code`](super::code::Code): their references.

use parentage_base::Throwable;
use parentage_link::resolve::{Invoke, ResolvedClass, resolve_class, resolve_owner};

use super::code::{Op, Register, Texts, Value};
use crate::linkage::Linkage;
use crate::summary::{ClassUse, MemberRef, Resolved};
use crate::world::{Class, LinkError, Linker};

pub(super) struct Lowering<'a, 'w> {
    pub linkage: &'a Linkage<'w>,
    pub linker: &'a mut Linker<'w>,
    pub texts: &'a mut Texts,
    pub class: Class<'w>,
}

/// Where an instruction takes and leaves its values.
pub(super) struct Operands {
    /// The arguments of a call; last, the value of a write.
    pub inputs: Vec<Register>,
    pub output: Option<Register>,
}

impl<'w> Lowering<'_, 'w> {
    pub(super) fn class_op(
        &mut self,
        name: &[u8],
        usage: ClassUse,
        output: Option<Register>,
    ) -> Op<'w> {
        match (resolve_class(self.linker, self.class, name), usage, output) {
            (Err(error), ..) => self.failure(&error),
            (Ok(ResolvedClass::Class(class)), ClassUse::Literal, Some(to)) => {
                Op::Set(to, Value::Class(class))
            }
            (Ok(ResolvedClass::Class(class)), ClassUse::Instantiate, Some(to)) => {
                self.initializing(class, Op::Set(to, Value::Object))
            }
            _ => Op::Other,
        }
    }

    pub(super) fn member_op(
        &mut self,
        member: MemberRef<'_>,
        Operands { inputs, output }: Operands,
    ) -> Op<'w> {
        if let Some(to) = output.filter(|_| member.is_api_level()) {
            return Op::ApiLevel(to);
        }
        let resolved = resolve_owner(self.linker, self.class, member.class)
            .and_then(|owner| member.resolve(self.linker, self.class, owner));
        self.linker.constraints.clear();
        match resolved {
            Ok(Resolved::Field(access, field)) => {
                let op = match (inputs.last(), output) {
                    (Some(&from), _) if access.is_write() => Op::Write { field, from },
                    (_, Some(to)) => Op::Read { field, to },
                    _ => Op::Other,
                };
                if access.is_static() { self.initializing(field.class, op) } else { op }
            }
            Ok(Resolved::Method(invoke, _, method)) => {
                let op = Op::Call { method, arguments: inputs, result: output };
                if invoke == Invoke::Static { self.initializing(method.class, op) } else { op }
            }
            Err(error) => self.failure(&error),
        }
    }

    fn initializing(&self, class: Class<'w>, op: Op<'w>) -> Op<'w> {
        let throws: Option<Throwable> =
            self.linkage.culprit(class.id()).map(|it| self.linkage.throws(it));
        throws.map_or(op, Op::Fail)
    }

    fn failure(&self, error: &LinkError<'w>) -> Op<'w> {
        let world = self.linker.world;
        if world.is_guess(error) { Op::Other } else { Op::Fail(world.link_error_throws(error)) }
    }
}
