//! The loop that runs instructions.

use std::cmp::Ordering;
use std::hint::cold_path;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use parentage_ir::Kind;

use super::link::{Linking, Step, prepare};
use super::stack::Frame;
use super::unwind::unwind;
use super::{compiled, handles};
use crate::model::code::{CallSite, Instruction, Op, Switch};
use crate::model::{Array, Class, Field, Method, Object, Site, Thrown, Word};
use crate::runtime::exception::Result;
use crate::runtime::native::Builtin;
use crate::runtime::thread::{Thread, is_stop_requested};
use crate::runtime::{compiler, exception, foreign, memory, messages, monitor, native};

/// Runs the top frame until it returns to the runtime. Neither outcome is rooted.
///
/// # Safety
/// The stack must end with a frame of the runtime's, and above it those of the methods to run.
#[inline]
pub(super) unsafe fn run(thread: &Thread) -> Result<Word> {
    let mark = thread.roots_mark();
    loop {
        // SAFETY: the top frame is the caller's, or one above it that stands at a handler.
        let unwound = match unsafe { run_until_throw(thread, mark) } {
            Ok(result) => return Ok(result),
            // SAFETY: the frames above the caller's are those that this has run.
            Err(thrown) => unsafe { unwind(thread, thrown) },
        };
        // SAFETY: a handler has the exception in a register, and the caller roots it at once.
        unsafe { thread.release_roots(mark) };
        unwound?;
    }
}

/// # Safety
/// The top frame must stand at an instruction of verified code, whose registers hold what the
/// verifier says. That makes each access below one of the right type, inside the frame.
#[inline(never)]
unsafe fn run_until_throw(thread: &Thread, mark: usize) -> Result<Word> {
    let mut frame = thread.stack.top.get();
    // SAFETY: see above. A linked instruction's `x` is the pointer that its operation expects.
    unsafe {
        let Frame { mut at, mut registers, .. } = *frame;
        loop {
            let i: &Instruction = &*at;

            macro_rules! register {
                ($number:expr) => {
                    *registers.add($number as usize)
                };
            }
            // Hands control to the runtime, which may walk the stack, collect or throw.
            macro_rules! runtime {
                ($work:expr) => {{
                    (*frame).at = at;
                    thread.stack.top.set(frame);
                    let result = $work?;
                    thread.release_roots(mark);
                    result
                }};
            }
            macro_rules! raise {
                ($thrown:expr) => {{
                    cold_path();
                    (*frame).at = at;
                    thread.stack.top.set(frame);
                    return Err($thrown);
                }};
            }
            macro_rules! object {
                ($number:expr) => {
                    match register!($number).object() {
                        Some(object) => object,
                        None => raise!(exception::null_pointer(thread)),
                    }
                };
            }
            // `a = f(b, c)`, `a = f(b, x)` or `a = f(b)`, with each operand read as its type.
            macro_rules! compute {
                (|$b:ident: $left:ident, x: $right:ident as $x:ident| $result:expr) => {{
                    let ($b, $x) = (register!(i.b).$left(), i.x().$right());
                    register!(i.a) = Word::from($result);
                }};
                (|$b:ident: $left:ident $(, $c:ident: $right:ident)?| $result:expr) => {{
                    let $b = register!(i.b).$left();
                    $(let $c = register!(i.c()).$right();)?
                    register!(i.a) = Word::from($result);
                }};
            }
            macro_rules! divide {
                ($type:ident, $how:ident) => {
                    match register!(i.c()).$type() {
                        0 => {
                            raise!(messages::division_error(thread))
                        }
                        divisor => register!(i.a) = register!(i.b).$type().$how(divisor).into(),
                    }
                };
            }
            // The array `b`, and the offset of its element `c`.
            macro_rules! element {
                ($kind:expr) => {{
                    let (array, index) =
                        (Array::of_unchecked(object!(i.b)), register!(i.c()).long() as usize);
                    if index >= array.length() {
                        raise!(array.out_of_bounds(thread, index as i32));
                    }
                    (array, Array::FIRST_ELEMENT + index * $kind.bytes())
                }};
            }
            macro_rules! load_element {
                ($kind:expr) => {{
                    let (array, offset) = element!($kind);
                    register!(i.a) = array.load($kind, offset);
                }};
            }
            macro_rules! store_element {
                ($kind:expr) => {{
                    let (array, offset) = element!($kind);
                    array.store($kind, offset, register!(i.a));
                }};
            }
            macro_rules! get_field {
                ($kind:expr) => {
                    register!(i.a) = object!(i.b).load($kind, i.position())
                };
            }
            macro_rules! put_field {
                ($kind:expr) => {
                    object!(i.b).store($kind, i.position(), register!(i.a))
                };
            }
            macro_rules! running {
                () => {
                    (*frame).version.unwrap_unchecked().method
                };
            }
            macro_rules! linked {
                ($handle:ident) => {
                    $handle::from_word(i.x()).unwrap_unchecked()
                };
            }
            macro_rules! jump {
                ($bytes:expr) => {{
                    at = at.byte_offset($bytes);
                    continue;
                }};
            }
            macro_rules! jump_if {
                ($relation:tt b) => { jump_if!($relation register!(i.b).long()) };
                ($relation:tt $right:expr) => {{
                    if register!(i.a).long() $relation $right {
                        i.count_branch(true);
                        jump!(i.distance())
                    }
                    i.count_branch(false);
                }};
            }
            macro_rules! call {
                ($method:expr) => {{
                    // Calls and returns alone can go on for ever, so a call also polls.
                    if is_stop_requested() {
                        cold_path();
                        runtime!(stop(thread));
                        continue;
                    }
                    let (method, base): (Method, _) = ($method, registers.add(i.b.into()));
                    if !thread.stack.has_room(frame, base) {
                        raise!(exception::stack_overflow(thread));
                    }
                    // Not before: until now, the root map of this frame held for that register.
                    *base = register!(i.c());
                    (*frame).at = at;
                    frame = frame.add(1);
                    ((*frame).version, (*frame).registers) = (Some(method.version()), base);
                    (at, registers) = (method.entry(), base);
                    continue;
                }};
            }
            macro_rules! dispatch {
                (|$class:ident, $site:ident| $known:expr) => {{
                    let ($class, $site) = (object!(i.c()).class(), &*i.x().pointer::<CallSite>());
                    let method = match $known {
                        Some(method) => method,
                        None => runtime!($class.select(thread, $site.owner, $site.method)),
                    };
                    $site.count($class, method);
                    call!(method)
                }};
            }
            macro_rules! leave {
                () => {{
                    frame = frame.sub(1);
                    (at, registers) = ((*frame).at, (*frame).registers);
                }};
                ($result:expr) => {{
                    let result: Word = $result;
                    leave!();
                    register!((*at).a) = result;
                }};
            }

            match i.op() {
                Op::Nop => {}
                Op::Count => {
                    if i.count_down() {
                        cold_path();
                        if runtime!(compiler::count_calls(
                            thread,
                            (*frame).version.unwrap_unchecked(),
                            i
                        )) {
                            at = running!().entry();
                            (*frame).version = Some(running!().version());
                            continue;
                        }
                    }
                }
                Op::Loop => {
                    if i.count_down() || is_stop_requested() {
                        cold_path();
                        let version = (*frame).version.unwrap_unchecked();
                        if let Some(code) = runtime!(compiler::count_rounds(thread, version, i)) {
                            match compiled::take_over(thread, code)? {
                                Some(result) => leave!(result),
                                None => {
                                    frame = thread.stack.top.get();
                                    (at, registers) = ((*frame).at, (*frame).registers);
                                    continue;
                                }
                            }
                        }
                    }
                }
                Op::Move => register!(i.a) = register!(i.b),
                Op::Move2 => {
                    register!(i.a) = register!(i.b);
                    register!(i.c()) = register!(i.x().long());
                }
                Op::Const => register!(i.a) = i.x(),

                Op::IAdd => compute!(|b: int, c: int| b.wrapping_add(c)),
                Op::ISub => compute!(|b: int, c: int| b.wrapping_sub(c)),
                Op::IMul => compute!(|b: int, c: int| b.wrapping_mul(c)),
                Op::IDiv => divide!(int, wrapping_div),
                Op::IRem => divide!(int, wrapping_rem),
                Op::IShl => compute!(|b: int, c: int| b.wrapping_shl(c as u32)),
                Op::IShr => compute!(|b: int, c: int| b.wrapping_shr(c as u32)),
                Op::IUshr => compute!(|b: int, c: int| (b as u32).wrapping_shr(c as u32) as i32),
                Op::INeg => compute!(|b: int| b.wrapping_neg()),
                Op::IAddConst => compute!(|b: int, x: int as x| b.wrapping_add(x)),
                Op::IMulConst => compute!(|b: int, x: int as x| b.wrapping_mul(x)),
                Op::IShlConst => compute!(|b: int, x: int as x| b.wrapping_shl(x as u32)),
                Op::IShrConst => compute!(|b: int, x: int as x| b.wrapping_shr(x as u32)),
                Op::IUshrConst => {
                    compute!(|b: int, x: int as x| (b as u32).wrapping_shr(x as u32) as i32)
                }
                Op::And => compute!(|b: long, c: long| b & c),
                Op::Or => compute!(|b: long, c: long| b | c),
                Op::Xor => compute!(|b: long, c: long| b ^ c),
                Op::AndConst => compute!(|b: long, x: long as x| b & x),
                Op::LAdd => compute!(|b: long, c: long| b.wrapping_add(c)),
                Op::LSub => compute!(|b: long, c: long| b.wrapping_sub(c)),
                Op::LMul => compute!(|b: long, c: long| b.wrapping_mul(c)),
                Op::LDiv => divide!(long, wrapping_div),
                Op::LRem => divide!(long, wrapping_rem),
                Op::LShl => compute!(|b: long, c: int| b.wrapping_shl(c as u32)),
                Op::LShr => compute!(|b: long, c: int| b.wrapping_shr(c as u32)),
                Op::LUshr => compute!(|b: long, c: int| (b as u64).wrapping_shr(c as u32) as i64),
                Op::LNeg => compute!(|b: long| b.wrapping_neg()),
                Op::LCmp => compute!(|b: long, c: long| b.cmp(&c) as i32),
                Op::FAdd => compute!(|b: float, c: float| b + c),
                Op::FSub => compute!(|b: float, c: float| b - c),
                Op::FMul => compute!(|b: float, c: float| b * c),
                Op::FDiv => compute!(|b: float, c: float| b / c),
                Op::FRem => compute!(|b: float, c: float| b % c),
                Op::FNeg => compute!(|b: float| -b),
                Op::FCmp => compute!(|b: float, c: float| sign(b.partial_cmp(&c), i.x())),
                Op::DAdd => compute!(|b: double, c: double| b + c),
                Op::DSub => compute!(|b: double, c: double| b - c),
                Op::DMul => compute!(|b: double, c: double| b * c),
                Op::DDiv => compute!(|b: double, c: double| b / c),
                Op::DRem => compute!(|b: double, c: double| b % c),
                Op::DNeg => compute!(|b: double| -b),
                Op::DCmp => compute!(|b: double, c: double| sign(b.partial_cmp(&c), i.x())),
                // Rust's casts saturate, round and treat NaN as Java's do.
                Op::LToF => compute!(|b: long| b as f32),
                Op::LToD => compute!(|b: long| b as f64),
                Op::LToI => compute!(|b: int| b),
                Op::FToI => compute!(|b: float| b as i32),
                Op::FToL => compute!(|b: float| b as i64),
                Op::FToD => compute!(|b: float| f64::from(b)),
                Op::DToI => compute!(|b: double| b as i32),
                Op::DToL => compute!(|b: double| b as i64),
                Op::DToF => compute!(|b: double| b as f32),
                Op::IToB => compute!(|b: int| b as i8),
                Op::IToC => compute!(|b: int| b as u16),
                Op::IToS => compute!(|b: int| b as i16),

                Op::ArrayLength => {
                    register!(i.a) = Word(Array::of_unchecked(object!(i.b)).length() as i64)
                }
                Op::LoadByte => load_element!(Kind::Byte),
                Op::LoadChar => load_element!(Kind::Char),
                Op::LoadShort => load_element!(Kind::Short),
                Op::Load32 => load_element!(Kind::Int),
                Op::Load64 => load_element!(Kind::Long),
                Op::StoreByte => {
                    let (array, offset) = element!(Kind::Byte);
                    let mask = if array.element_kind() == Kind::Boolean { 1 } else { -1 };
                    array.store(Kind::Byte, offset, Word(register!(i.a).long() & mask));
                }
                Op::Store16 => store_element!(Kind::Short),
                Op::Store32 => store_element!(Kind::Int),
                Op::Store64 => store_element!(Kind::Long),
                Op::StoreReference => {
                    let ((array, offset), value) = (element!(Kind::Reference), register!(i.a));
                    if !array.accepts(value.object()) {
                        raise!(messages::array_store_error(thread, array, value.object()));
                    }
                    array.store_reference(offset, value.object());
                }

                Op::GetFieldByte => get_field!(Kind::Byte),
                Op::GetField32 => get_field!(Kind::Int),
                Op::GetField64 => get_field!(Kind::Long),
                Op::GetFieldAny => get_field!(i.kind),
                Op::PutField32 => put_field!(Kind::Int),
                Op::PutField64 => put_field!(Kind::Long),
                Op::PutFieldReference => put_field!(Kind::Reference),
                Op::PutFieldAny => put_field!(i.kind),
                Op::PutFieldVolatile => {
                    put_field!(i.kind);
                    fence(SeqCst);
                }
                Op::GetStatic64 => {
                    let field = linked!(Field);
                    register!(i.a) = field.statics.load(Kind::Long, field.offset as usize);
                }
                Op::GetStaticAny => {
                    let field = linked!(Field);
                    register!(i.a) = field.statics.load(field.kind, field.offset as usize);
                }
                Op::PutStaticAny => {
                    linked!(Field).set_unchecked(linked!(Field).statics, register!(i.a))
                }

                Op::NewLinked => {
                    register!(i.a) = match memory::try_allocate(thread, linked!(Class)) {
                        Some(object) => object.into(),
                        None => runtime!(memory::allocate(thread, linked!(Class))).into(),
                    }
                }
                Op::NewArrayLinked => {
                    let (class, length) = (linked!(Class), register!(i.b).int());
                    register!(i.a) = match memory::try_new_array(thread, class, length) {
                        Some(array) => array.into(),
                        None => runtime!(memory::new_array(thread, class, length)).into(),
                    }
                }
                Op::InstanceOfLinked => match register!(i.b).object() {
                    Some(object) => register!(i.a) = object.is_instance_of(linked!(Class)).into(),
                    None => {
                        i.note_null();
                        register!(i.a) = false.into();
                    }
                },
                Op::CheckCastLinked => match register!(i.a).object() {
                    Some(object) if object.is_instance_of(linked!(Class)) => {}
                    Some(object) => {
                        raise!(messages::cast_error(thread, object.class(), linked!(Class)))
                    }
                    None => i.note_null(),
                },
                Op::GuardArray => {
                    if let Some(object) = register!(i.a).object()
                        && !object.class().has_elements_like(i.kind)
                    {
                        raise!(messages::guard_error(thread, object.class()));
                    }
                }
                Op::MonitorEnter => {
                    let object = object!(i.a);
                    if !monitor::try_lock(thread, object) {
                        runtime!(lock(thread, object));
                    }
                }
                Op::MonitorExit => {
                    let object = object!(i.a);
                    if !monitor::try_unlock(thread, object) {
                        runtime!(monitor::unlock(thread, object));
                    }
                }

                Op::IfEq => jump_if!(== b),
                Op::IfNe => jump_if!(!= b),
                Op::IfLt => jump_if!(< b),
                Op::IfGe => jump_if!(>= b),
                Op::IfEqConst => jump_if!(== i.comparand()),
                Op::IfNeConst => jump_if!(!= i.comparand()),
                Op::IfLtConst => jump_if!(< i.comparand()),
                Op::IfGeConst => jump_if!(>= i.comparand()),
                Op::IfGtConst => jump_if!(> i.comparand()),
                Op::IfLeConst => jump_if!(<= i.comparand()),
                Op::Goto => jump!(i.distance()),
                Op::Switch => {
                    let distance = (*i.x().pointer::<Switch>()).take(register!(i.a).int());
                    jump!(distance as isize * size_of::<Instruction>() as isize)
                }

                Op::CallStatic => call!(linked!(Method)),
                Op::CallDirect => {
                    object!(i.c());
                    call!(linked!(Method))
                }
                Op::CallDirectInInterface => {
                    let (receiver, current) = (object!(i.c()).class(), running!().class);
                    if !receiver.is_assignable_to(current) {
                        raise!(messages::foreign_receiver(thread, receiver, current));
                    }
                    call!(linked!(Method))
                }
                Op::CallVirtual => dispatch!(|class, site| class.selected(site.slot)),
                Op::CallInterface => {
                    dispatch!(|class, site| class.selected_through(site.owner, site.method))
                }
                Op::CallObjectInit => {
                    let object = object!(i.c());
                    if object.class().has_finalizer {
                        runtime!(memory::register_finalizer(thread, object));
                    }
                }
                Op::CallInvoker => {
                    let Site { method, appendix, registers: count, .. } = *i.x().pointer();
                    register!(usize::from(i.b) + count) = appendix.into();
                    call!(method)
                }
                Op::CallIntrinsic => {
                    let (first, base) = (register!(i.c()), registers.add(i.b.into()));
                    let argument = move |number| {
                        if number == 0 { first.object() } else { (*base.add(number)).object() }
                    };
                    call!(runtime!(handles::target(thread, i.x(), argument)))
                }
                Op::CallForeign => {
                    let (first, base) = (register!(i.c()), registers.add(i.b.into()));
                    let argument =
                        move |number| if number == 0 { first } else { *base.add(number) };
                    let count = i.x().long() as usize;
                    let result = runtime!(foreign::link_to_native(thread, count, argument));
                    if i.kind != Kind::Void {
                        register!(i.a) = result;
                    }
                }
                Op::Return => leave!(register!(i.a)),
                Op::ReturnNarrow => leave!(i.kind.narrow(register!(i.a).long()).into()),
                Op::ReturnVoid => leave!(),
                Op::Throw => {
                    let exception = object!(i.a);
                    raise!(Thrown(exception))
                }

                Op::Enter => {
                    // The class may be redefined meanwhile. The call then runs the new version.
                    let method = running!();
                    runtime!(prepare(thread, method));
                    ((*frame).version, at) = (Some(method.version()), method.entry());
                    continue;
                }
                Op::Builtin => leave!(runtime!(call_builtin(thread, running!(), registers))),
                Op::CheckedBuiltin => {
                    let method = running!();
                    let result = runtime!(call_builtin(thread, method, registers));
                    let result = result.to_value(Kind::Reference);
                    leave!(result.to_declared(method.descriptor().result(), method.class.loader))
                }
                Op::Native => leave!(runtime!(native::call(thread, running!(), registers))),
                Op::Compiled if !thread.may_enter_compiled_code() => {
                    cold_path();
                    // Only code that has run here is compiled, so the version has its code.
                    at = (*frame).version.unwrap_unchecked().code().unwrap_unchecked().start();
                    continue;
                }
                Op::Compiled => {
                    (*frame).at = at;
                    thread.stack.top.set(frame);
                    leave!(compiled::call(thread, running!(), registers)?)
                }
                Op::Exit => return Ok(*registers),

                Op::NewPrimitiveArray
                | Op::LoadConstant
                | Op::LoadString
                | Op::LoadClass
                | Op::LoadMethodType
                | Op::LoadMethodHandle
                | Op::NewNamedArray
                | Op::FillArray
                | Op::Guard
                | Op::GuardSuperReceiver
                | Op::GuardThrowable
                | Op::InvokeDirect
                | Op::InvokeSuper
                | Op::InvokePolymorphic
                | Op::New
                | Op::NewArray
                | Op::NewMultiArray
                | Op::InstanceOf
                | Op::CheckCast
                | Op::GetField
                | Op::GetStatic
                | Op::PutField
                | Op::PutStatic
                | Op::InvokeVirtual
                | Op::InvokeSpecial
                | Op::InvokeStatic
                | Op::InvokeInterface
                | Op::InvokeDynamic => match runtime!(Linking::new(thread).link()) {
                    Step::Again => continue,
                    Step::Next => {}
                    Step::Call(method) => call!(method),
                },
            }
            at = at.add(1);
        }
    }
}

/// # Safety
/// The method must be bound to a builtin, and the registers be those of its frame.
#[inline(always)]
unsafe fn call_builtin(thread: &Thread, method: Method, registers: *const Word) -> Result<Word> {
    // SAFETY: the caller's.
    unsafe { std::mem::transmute::<*const (), Builtin>(method.function())(thread, registers) }
}

#[inline(always)]
fn sign(ordering: Option<Ordering>, if_unordered: Word) -> i32 {
    ordering.map_or(if_unordered.int(), |ordering| ordering as i32)
}

#[cold]
#[inline(never)]
fn stop(thread: &Thread) -> Result {
    thread.poll();
    Ok(())
}

#[inline(never)]
fn lock(thread: &Thread, object: Object) -> Result {
    monitor::lock(thread, object);
    Ok(())
}
