//! Classes, the ids of their members, exceptions, and registered native methods.

use parentage_link::lookup::lookup_field;
use parentage_link::resolve::lookup_method;

use super::OK;
use super::references::status;
use crate::exception::fatal;
use crate::machine::print_error;
use crate::native::{Parameter, Utf, passed};
use crate::prelude::*;
use crate::{builtin, jvm, wording};

pub(super) fn define_class(
    thread: &Thread,
    name: Option<Utf>,
    loader: Loader,
    bytes: *mut u8,
    length: i32,
) -> Result<Class> {
    jvm::define_class(thread, name, loader, bytes, length, None, None)
}

/// Asks the loader of the native method that is running.
pub(super) fn find_class(thread: &Thread, name: Utf) -> Result<Class> {
    let caller = match thread.frames().next().map(|frame| frame.method.class) {
        // In `JNI_OnLoad`, that of the class that is loading the library.
        Some(class) if jdk::native_libraries::CLASS.is(class) => {
            jdk::native_libraries::FROM_CLASS.call(thread, &[])?.object().map(Class::of_mirror)
        }
        caller => caller,
    };
    let loader = match caller {
        Some(class) => class.loader,
        None => Loader::of(jdk::class_loader::SYSTEM.call(thread, &[])?.object()),
    };
    let name = FieldType(name.0).class_name().unwrap_or(name.0);
    let class = loader.resolve(thread, name)?;
    class.initialize(thread).map(|()| class)
}

pub(super) fn method_id<const STATIC: bool>(
    thread: &Thread,
    class: Class,
    name: Utf,
    descriptor: Utf,
) -> Result<Method> {
    class.initialize(thread)?;
    let signature = Signature::new(name.0, descriptor.0);
    let method = match name.0 {
        [b'<', ..] => class.declared_method(signature),
        _ => lookup_method(vm().profile, class, signature).map(Method::from),
    };
    match method.filter(|it| it.flags.is_static() == STATIC) {
        Some(method) => Ok(method),
        None => {
            let [class, name, descriptor] =
                [&class.descriptor(), name.0, descriptor.0].map(|it| name::text(it).into_owned());
            throw!(
                thread,
                NoSuchMethodError,
                "{}{class}.{name}{descriptor}",
                if STATIC { "static " } else { "" }
            )
        }
    }
}

pub(super) fn field_id<const STATIC: bool>(
    thread: &Thread,
    class: Class,
    name: Utf,
    descriptor: Utf,
) -> Result<Field> {
    class.initialize(thread)?;
    let signature = Signature::new(name.0, descriptor.0);
    let mut found = class.ancestry().filter_map(|class| lookup_field(class, signature));
    match found.find(|field| field.flags().is_static() == STATIC) {
        Some(field) => Ok(field.into()),
        None if STATIC => throw!(thread, NoSuchFieldError, "{}", name::text(name.0)),
        None => throw!(
            thread,
            NoSuchFieldError,
            "{class}.{} {}",
            name::text(name.0),
            name::text(descriptor.0)
        ),
    }
}

pub(super) fn throw_new(thread: &Thread, class: Class, message: Option<Utf>) -> Result<i32> {
    let message = message.map(|text| Str::from_modified_utf8(thread, text.0)).transpose()?;
    Err(Thrown(thread.new_throwable(class, message)?))
}

pub(super) fn describe_exception(thread: &Thread) {
    if let Some(exception) = thread.root(thread.pending.take().map(|thrown| thrown.0)) {
        eprint!("Exception in thread \"{}\" ", thread.name());
        if jdk::throwable::PRINT_STACK_TRACE.call(thread, values![exception]).is_err() {
            print_error(format_args!("{}", exception.class()));
        }
    }
}

pub(super) fn fatal_error(_: &Thread, message: Utf) {
    fatal(format!("FATAL ERROR in native method: {}", name::text(message.0)))
}

#[repr(C)]
pub(super) struct NativeMethod {
    name: Value,
    descriptor: Value,
    function: *mut (),
}

pub(super) fn register_natives(
    thread: &Thread,
    class: Class,
    natives: *mut NativeMethod,
    count: i32,
) -> i32 {
    let register = |native: &NativeMethod| {
        let signature = Signature::new(
            Utf::convert(thread, native.name)?.0,
            Utf::convert(thread, native.descriptor)?.0,
        );
        let problem = match class.ancestry().find_map(|class| class.declared_method(signature)) {
            Some(method) if method.flags.is_native() => {
                rebind(method, native.function);
                return Ok(());
            }
            Some(_) => "is not declared as native",
            None => "name or signature does not match",
        };
        throw!(
            thread,
            NoSuchMethodError,
            "Method '{}' {problem}",
            wording::method(class, signature)
        )
    };
    status(thread, passed(natives, count).iter().try_for_each(register))
}

pub(super) fn unregister_natives(_: &Thread, class: Class) -> i32 {
    let natives = class.declared_methods().filter(|method| method.flags.is_native());
    natives.for_each(|method| rebind(method, std::ptr::null_mut()));
    OK
}

/// A builtin does the same work without the trip through C, so it stays.
fn rebind(method: Method, function: *mut ()) {
    if builtin::find(method).is_none() {
        method.function.store(function, Release);
    }
}
