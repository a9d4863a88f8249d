//! Reflection. A lookup of a member by a constant name finds or throws as it really would.

use parentage_base::descriptor::MethodDescriptor;
use parentage_base::{Name, Throwable, name};
use parentage_link::Class as _;

use super::Answer;
use crate::values::frame::Frame;
use crate::values::run::Run;
use crate::values::{AbsentMember, Action, ReflectionFault, Shape, Value};
use crate::world::{Class, Field, Method};

impl<'w> Run<'_, '_, 'w> {
    pub(super) fn call_reflection(
        &mut self,
        callee: Method<'w>,
        arguments: &[Value],
        frame: &mut Frame,
    ) -> Answer {
        let class = callee.class.declared().name();
        let method = callee.class.method(callee.index).signature;
        let first = arguments.first().copied().unwrap_or(Value::UNKNOWN);
        let is_loader = class.ends_with(b"ClassLoader");
        let answer = match (class, method.name) {
            (name::CLASS, b"forName") if method.descriptor.starts_with(b"(Ljava/lang/String;") => {
                let initializes =
                    arguments.get(1).is_none_or(|it| it.shape != Shape::boolean(false));
                self.look_up_class(first, arguments.get(2).copied(), initializes, frame)
            }
            (_, b"loadClass") if is_loader && arguments.len() > 1 => {
                self.look_up_class(arguments[1], Some(first), false, frame)
            }
            (_, b"getSystemClassLoader") if is_loader => {
                return Answer::Computes(self.system_loader());
            }
            (name::CLASS, b"getName") => {
                let Some(class) = self.class_in(first) else {
                    return Answer::Computes(Shape::Unknown);
                };
                return Answer::Computes(self.text_shape(&name::dotted(class.name())));
            }
            (name::CLASS, b"getClassLoader") => {
                return Answer::Gives(Value::of(self.loader_of(first)));
            }
            (b"java/lang/Thread", b"getContextClassLoader") => {
                return Answer::Gives(Value::of(Shape::OwnLoader));
            }
            // A context that a call gave may be another package's, unlike a component itself.
            (b"android/content/Context" | b"android/content/ContextWrapper", b"getClassLoader")
                if first.shape.is_object() =>
            {
                return Answer::Gives(Value::of(Shape::OwnLoader));
            }
            (name::CLASS, b"asSubclass") => return Answer::Gives(first),
            (name::CLASS, b"cast") => {
                return Answer::Gives(arguments.get(1).copied().unwrap_or(Value::UNKNOWN));
            }
            (
                name::CLASS,
                b"getMethod" | b"getDeclaredMethod" | b"getConstructor" | b"getDeclaredConstructor",
            ) => self.look_up_method(method.name, arguments, frame),
            (name::CLASS, b"getField" | b"getDeclaredField") => {
                self.look_up_field(method.name, arguments, frame)
            }
            (name::CLASS | b"java/lang/reflect/Constructor", b"newInstance") => {
                self.new_instance(first)
            }
            (b"java/lang/reflect/Method", b"invoke") => {
                for shape in self.evaluator.interner.alternatives(first.shape) {
                    if let Shape::ReflectedMethod(method) = shape {
                        self.act(Action::Invokes(method));
                    }
                }
                Answer::Unmodelled
            }
            (_, b"setAccessible")
                if class.starts_with(b"java/lang/reflect/") && arguments.len() == 2 =>
            {
                self.set_accessible(first.firm().shape, arguments[1].shape, frame)
            }
            (b"java/util/ServiceLoader", b"load" | b"loadInstalled") => {
                for argument in arguments {
                    for shape in self.evaluator.interner.alternatives(argument.shape) {
                        if let Shape::Class(service) = shape {
                            self.act(Action::LoadsService(service));
                        }
                    }
                }
                Answer::Unmodelled
            }
            _ => return Answer::Unmodelled,
        };
        // Of the arguments, only names, classes and loaders can tell more.
        for (argument, &is_telling) in arguments.iter().zip(&reflective_parameters(callee)) {
            if is_telling {
                self.useful_parameters |= argument.parameters;
                self.asks_about_parameters |=
                    argument.parameters != 0 && !argument.shape.is_object();
            }
        }
        answer
    }

    fn class_in(&self, value: Value) -> Option<Class<'w>> {
        match value.shape {
            Shape::Class(class) => self.evaluator.world.class(class),
            _ => None,
        }
    }

    fn miss(&mut self, exception: Throwable, frame: &Frame) -> Answer {
        self.note_answer();
        self.throw(Shape::Error(exception), frame);
        Answer::Ends
    }

    pub(super) fn fail_call(&mut self, error: Throwable, frame: &mut Frame) -> Answer {
        if self.fail(error, false, frame) { Answer::Gives(Value::UNKNOWN) } else { Answer::Ends }
    }

    /// The class and the name that a lookup of a member is given, if both are sure.
    fn lookup_subject(&self, arguments: &[Value], name: Option<&str>) -> Option<(Class<'w>, Name)> {
        let class = self.class_in(arguments.first()?.firm())?;
        let name = name.or_else(|| self.text_of(arguments.get(1)?.firm()))?;
        // An SDK's classes lack the private and hidden members that a device's have.
        if self.evaluator.world.is_partly_unknown(class) {
            return None;
        }
        Some((class, name.as_bytes().into()))
    }

    fn may_have_hidden_members(&self, class: Class<'w>) -> bool {
        self.evaluator.world.has_sdk_jar() && class.is_platform()
    }

    fn look_up_method(&mut self, lookup: &[u8], arguments: &[Value], frame: &Frame) -> Answer {
        let constructor = lookup.ends_with(b"Constructor").then_some("<init>");
        let Some((class, wanted)) = self.lookup_subject(arguments, constructor) else {
            let class = arguments.first().copied().unwrap_or(Value::UNKNOWN);
            return match class.shape {
                // The constructor is not known, but what it makes is.
                Shape::Class(_) | Shape::OneOf(_) if constructor.is_some() => Answer::Gives(class),
                _ => Answer::Computes(Shape::Unknown),
            };
        };
        let is_declared = lookup.starts_with(b"getDeclared");
        let parameters = match arguments.last().map(|it| it.firm().shape) {
            Some(Shape::Table(table, _)) => Some(self.evaluator.tables.get(table)),
            _ => None,
        };
        let takes_those = |method: &Method<'w>| {
            let Some(given) = parameters.filter(|it| it.length.is_some()) else { return true };
            let declared = MethodDescriptor(method.signature().descriptor);
            given.length == Some(declared.parameters().count() as i32)
                && (0..).zip(declared.parameters()).all(|(index, parameter)| {
                    match given.element(index) {
                        Shape::Class(given) => {
                            parameter.class_name() == Some(self.evaluator.world.entry(given).name)
                        }
                        _ => true,
                    }
                })
        };
        let is_inherited = !is_declared && constructor.is_none();
        let owners = class.supertypes().take(if is_inherited { usize::MAX } else { 1 });
        let mut named =
            owners.flat_map(Class::methods).filter(|it| it.signature().name == &*wanted);
        match named.find(|it| (is_declared || it.flags().is_public()) && takes_those(it)) {
            Some(method) => {
                self.note_found();
                Answer::Computes(Shape::ReflectedMethod(method.into()))
            }
            None if is_declared && self.may_have_hidden_members(class) => {
                Answer::Computes(Shape::Unknown)
            }
            None => {
                self.note_absent_member(class, &wanted, true);
                self.miss(Throwable::NoSuchMethodException, frame)
            }
        }
    }

    fn look_up_field(&mut self, lookup: &[u8], arguments: &[Value], frame: &Frame) -> Answer {
        let Some((class, wanted)) = self.lookup_subject(arguments, None) else {
            return Answer::Computes(Shape::Unknown);
        };
        let is_declared = lookup.starts_with(b"getDeclared");
        for owner in class.supertypes().take(if is_declared { 1 } else { usize::MAX }) {
            owner.account().spend(owner.declared().fields().len());
            for (index, field) in (0..).zip(owner.declared().fields()) {
                if field.signature.name == &*wanted && (is_declared || field.flags.is_public()) {
                    self.note_found();
                    return Answer::Computes(Shape::ReflectedField(
                        Field { class: owner, index }.into(),
                    ));
                }
            }
        }
        if is_declared && self.may_have_hidden_members(class) {
            return Answer::Computes(Shape::Unknown);
        }
        self.note_absent_member(class, &wanted, false);
        self.miss(Throwable::NoSuchFieldException, frame)
    }

    /// An app is built as a whole, so a member that its own class lacks was most likely shrunk away.
    fn note_absent_member(&mut self, class: Class<'w>, wanted: &[u8], is_method: bool) {
        if self.evaluator.world.is_android() && !class.is_platform() {
            let name = self.evaluator.interner.text_id(&name::text(wanted));
            let member = AbsentMember { class: class.id(), name, is_method };
            self.act(Action::Fails(ReflectionFault::AbsentMember(member)));
        }
    }

    /// `maker` is a class or a constructor.
    fn new_instance(&mut self, maker: Value) -> Answer {
        let mut made = Shape::Object;
        for shape in self.evaluator.interner.alternatives(maker.shape) {
            let class = match shape {
                Shape::Class(class) => {
                    self.act(Action::Constructs(class));
                    class
                }
                Shape::ReflectedMethod(constructor) => {
                    self.act(Action::Invokes(constructor));
                    constructor.class
                }
                _ => continue,
            };
            if shape == maker.shape {
                made = Shape::Instance(class);
            }
        }
        Answer::Gives(Value::computed(made, &[maker]))
    }

    fn set_accessible(&mut self, member: Shape, flag: Shape, frame: &mut Frame) -> Answer {
        let world = self.evaluator.world;
        let (id, fault) = match member {
            _ if flag != Shape::boolean(true) => return Answer::Unmodelled,
            Shape::ReflectedMethod(id) => (id, ReflectionFault::ClosedMethod(id)),
            Shape::ReflectedField(id) => (id, ReflectionFault::ClosedField(id)),
            _ => return Answer::Unmodelled,
        };
        let Some(class) = world.class(id.class) else { return Answer::Unmodelled };
        let flags = match member {
            Shape::ReflectedField(_) => class.declared().field(id.index).flags,
            _ => class.method(id.index).flags,
        };
        if world.may_set_accessible(self.method.class, class, flags) {
            return Answer::Unmodelled;
        }
        self.act(Action::Fails(fault));
        self.fail_call(Throwable::InaccessibleObject, frame)
    }
}

/// For each argument of a method of reflection, whether it says what is looked up or used.
fn reflective_parameters(method: Method<'_>) -> smallvec::SmallVec<[bool; 4]> {
    let mut is_telling = smallvec::SmallVec::new();
    if !method.flags().is_static() {
        // The receiver.
        is_telling.push(true);
    }
    let descriptor = method.class.method(method.index).signature.descriptor;
    for parameter in MethodDescriptor(descriptor).parameters() {
        let class = parameter.element_class();
        let tells = matches!(class, Some(name::STRING | name::CLASS | b"java/lang/ClassLoader"));
        is_telling.push(tells);
    }
    is_telling
}
