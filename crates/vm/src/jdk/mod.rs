//! What the machine assumes of the JDK's library: the classes, fields and methods that it uses by
//! name, and how the library starts. What differs between releases belongs here.

#[macro_use]
mod known;
mod loaders;
mod properties;
mod start;

use parentage_base::JdkRelease;

pub(crate) use known::{KnownClass, KnownField, KnownMethod};
pub(crate) use loaders::{
    expose_class_loader_fields, is_application_loader, is_closed, lend_services, set_system_loader,
};
pub(crate) use properties::system_properties;
pub(crate) use start::start_library;

use crate::prelude::*;

pub(crate) const SUPPORTED: [JdkRelease; 1] = [JdkRelease(17)];

/// Whether instances have a word that Java cannot see. Each of these classes extends `Object`.
pub(crate) fn has_hidden_word(loader: Loader, name: &[u8]) -> bool {
    [&class::CLASS, &class_loader::CLASS, &member_name::CLASS]
        .iter()
        .any(|class| class.is_named(loader, name))
}

pub(crate) fn is_daemon(peer: Object) -> bool {
    thread::DAEMON.get(peer).is_true()
}

/// The field in which a primitive is boxed.
pub(crate) fn wrapper_of(kind: Kind) -> Option<&'static KnownField> {
    Some(match kind {
        Kind::Boolean => &boolean::VALUE,
        Kind::Char => &character::VALUE,
        Kind::Float => &float::VALUE,
        Kind::Double => &double::VALUE,
        Kind::Byte => &byte::VALUE,
        Kind::Short => &short::VALUE,
        Kind::Int => &integer::VALUE,
        Kind::Long => &long::VALUE,
        Kind::Void | Kind::Reference => return None,
    })
}

known! {
    object = "java/lang/Object" {}
    cloneable = "java/lang/Cloneable" {}
    serializable = "java/io/Serializable" {}
    record = "java/lang/Record" {}
    string = "java/lang/String" { VALUE = "value", CODER = "coder", }
    boolean = "java/lang/Boolean" { VALUE = "value", }
    character = "java/lang/Character" { VALUE = "value", }
    float = "java/lang/Float" { VALUE = "value", }
    double = "java/lang/Double" { VALUE = "value", }
    byte = "java/lang/Byte" { VALUE = "value", }
    short = "java/lang/Short" { VALUE = "value", }
    integer = "java/lang/Integer" { VALUE = "value", }
    long = "java/lang/Long" { VALUE = "value", }

    class = "java/lang/Class" {
        NAME = "name",
        MODULE = "module",
        LOADER = "classLoader",
        CLASS_DATA = "classData",
        REFLECTION_DATA = "reflectionData",
        COMPONENT_TYPE = "componentType",
    }
    class_loader = "java/lang/ClassLoader" {
        PARENT = "parent",
        NAME = "name",
        NAME_AND_ID = "nameAndId",
        UNNAMED_MODULE = "unnamedModule",
        PARALLEL_LOCK_MAP = "parallelLockMap",
        SYSTEM_LOADER = "scl",
        PLATFORM = "getPlatformClassLoader" "()Ljava/lang/ClassLoader;",
        LOAD_CLASS = "loadClass" "(Ljava/lang/String;)Ljava/lang/Class;",
        FIND_NATIVE = "findNative" "(Ljava/lang/ClassLoader;Ljava/lang/String;)J",
        SYSTEM = "getSystemClassLoader" "()Ljava/lang/ClassLoader;",
    }
    platform_loader = "jdk/internal/loader/ClassLoaders$PlatformClassLoader" {}
    application_loader = "jdk/internal/loader/ClassLoaders$AppClassLoader" {}
    url_class_loader = "java/net/URLClassLoader" { PATH = "ucp", }
    reflection_loader = "jdk/internal/reflect/DelegatingClassLoader" {}
    native_libraries = "jdk/internal/loader/NativeLibraries" {
        FROM_CLASS = "getFromClass" "()Ljava/lang/Class;",
    }
    module = "java/lang/Module" {
        NAME = "name",
        LOADER = "loader",
        OPEN_TO_UNNAMED = "implAddOpensToAllUnnamed" "(Ljava/lang/String;)V",
    }
    services_catalog = "jdk/internal/module/ServicesCatalog" {
        GET = "getServicesCatalog" "(Ljava/lang/ClassLoader;)Ljdk/internal/module/ServicesCatalog;",
        PUT = "putServicesCatalog" "(Ljava/lang/ClassLoader;Ljdk/internal/module/ServicesCatalog;)V",
    }
    reflection = "jdk/internal/reflect/Reflection" { FIELD_FILTERS = "fieldFilterMap", }
    hash_map = "java/util/HashMap" { REMOVE = "remove" "(Ljava/lang/Object;)Ljava/lang/Object;", }

    // Ours, from the `java` folder.
    boot_class_loader = "java/lang/BootClassLoader" {}
    described_loader = "parentage/runtime/DescribedLoader" {}
    dalvik_launcher = "dalvik/system/Launcher" {
        CREATE = "create"
            "(Ljava/lang/String;[Ljava/lang/String;Ljava/lang/ClassLoader;[Ljava/lang/ClassLoader;\
             [Ljava/lang/ClassLoader;)Ljava/lang/ClassLoader;",
        SOURCES = "sources" "(Ljava/lang/ClassLoader;)[Ljava/lang/String;",
        SHARE = "share" "(Ljava/lang/ClassLoader;[Ljava/lang/String;[Ljava/lang/ClassLoader;)V",
    }

    system = "java/lang/System" {
        INIT_PHASE_1 = "initPhase1" "()V",
        INIT_PHASE_2 = "initPhase2" "(ZZ)I",
        INIT_PHASE_3 = "initPhase3" "()V",
    }
    unsafe_constants = "jdk/internal/misc/UnsafeConstants" {
        ADDRESS_SIZE = "ADDRESS_SIZE0",
        PAGE_SIZE = "PAGE_SIZE",
        UNALIGNED_ACCESS = "UNALIGNED_ACCESS",
    }
    launcher_helper = "sun/launcher/LauncherHelper" {
        LOAD_MAIN = "checkAndLoadMain" "(ZILjava/lang/String;)Ljava/lang/Class;",
        PLATFORM_STRING = "makePlatformString" "(Z[B)Ljava/lang/String;",
    }
    version_props = "java/lang/VersionProps" { PRINT = "print" "(Z)V", }
    shutdown = "java/lang/Shutdown" { SHUT_DOWN = "shutdown" "()V", }
    signal = "jdk/internal/misc/Signal" { DISPATCH = "dispatch" "(I)V", }
    assertion_directives = "java/lang/AssertionStatusDirectives" {
        CLASSES = "classes",
        CLASS_ENABLED = "classEnabled",
        PACKAGES = "packages",
        PACKAGE_ENABLED = "packageEnabled",
        DEFAULT = "deflt",
    }

    thread = "java/lang/Thread" {
        NAME = "name",
        ID = "tid",
        CONTEXT_LOADER = "contextClassLoader",
        PRIORITY = "priority",
        DAEMON = "daemon",
        INTERRUPTED = "interrupted",
        NATIVE_ID = "eetop",
        STACK_SIZE = "stackSize",
        STATUS = "threadStatus",
        INHERITED_CONTEXT = "inheritedAccessControlContext",
        RUN = "run" "()V",
        EXIT = "exit" "()V",
        DISPATCH_UNCAUGHT = "dispatchUncaughtException" "(Ljava/lang/Throwable;)V",
    }
    thread_group = "java/lang/ThreadGroup" { ADD = "add" "(Ljava/lang/Thread;)V", }

    throwable = "java/lang/Throwable" {
        BACKTRACE = "backtrace",
        DEPTH = "depth",
        MESSAGE = "detailMessage",
        CAUSE = "cause",
        STACK_TRACE = "stackTrace",
        UNASSIGNED_STACK = "UNASSIGNED_STACK",
        PRINT_STACK_TRACE = "printStackTrace" "()V",
    }
    error = "java/lang/Error" {}
    linkage_error = "java/lang/LinkageError" {}
    class_not_found_exception = "java/lang/ClassNotFoundException" {}
    out_of_memory_error = "java/lang/OutOfMemoryError" {}
    stack_overflow_error = "java/lang/StackOverflowError" {}
    stack_trace_element = "java/lang/StackTraceElement" {
        CLASS_OBJECT = "declaringClassObject",
        LOADER_NAME = "classLoaderName",
        MODULE_NAME = "moduleName",
        MODULE_VERSION = "moduleVersion",
        CLASS_NAME = "declaringClass",
        METHOD_NAME = "methodName",
        FILE_NAME = "fileName",
        LINE = "lineNumber",
    }
    stack_frame_info = "java/lang/StackFrameInfo" { MEMBER_NAME = "memberName", PC = "bci", }
    stack_walker = "java/lang/StackWalker" {}
    abstract_stack_walker = "java/lang/StackStreamFactory$AbstractStackWalker" {
        WALK = "doStackWalk" "(JIIII)Ljava/lang/Object;",
    }

    reference = "java/lang/ref/Reference" {
        REFERENT = "referent",
        NEXT = "next",
        DISCOVERED = "discovered",
    }
    soft_reference = "java/lang/ref/SoftReference" { CLOCK = "clock", TIMESTAMP = "timestamp", }
    weak_reference = "java/lang/ref/WeakReference" {}
    final_reference = "java/lang/ref/FinalReference" {}
    phantom_reference = "java/lang/ref/PhantomReference" {}
    finalizer = "java/lang/ref/Finalizer" { REGISTER = "register" "(Ljava/lang/Object;)V", }

    field = "java/lang/reflect/Field" {
        OWNER = "clazz",
        SLOT = "slot",
        NAME = "name",
        TYPE = "type",
        MODIFIERS = "modifiers",
        TRUSTED_FINAL = "trustedFinal",
        SIGNATURE = "signature",
        ANNOTATIONS = "annotations",
    }
    method = "java/lang/reflect/Method" {
        OWNER = "clazz",
        SLOT = "slot",
        NAME = "name",
        RETURN_TYPE = "returnType",
        PARAMETER_TYPES = "parameterTypes",
        EXCEPTION_TYPES = "exceptionTypes",
        MODIFIERS = "modifiers",
        SIGNATURE = "signature",
        ANNOTATIONS = "annotations",
        PARAMETER_ANNOTATIONS = "parameterAnnotations",
        ANNOTATION_DEFAULT = "annotationDefault",
    }
    constructor = "java/lang/reflect/Constructor" {
        OWNER = "clazz",
        SLOT = "slot",
        PARAMETER_TYPES = "parameterTypes",
        EXCEPTION_TYPES = "exceptionTypes",
        MODIFIERS = "modifiers",
        SIGNATURE = "signature",
        ANNOTATIONS = "annotations",
        PARAMETER_ANNOTATIONS = "parameterAnnotations",
    }
    parameter = "java/lang/reflect/Parameter" {
        NAME = "name",
        MODIFIERS = "modifiers",
        EXECUTABLE = "executable",
        INDEX = "index",
    }
    record_component = "java/lang/reflect/RecordComponent" {
        OWNER = "clazz",
        NAME = "name",
        TYPE = "type",
        ACCESSOR = "accessor",
        SIGNATURE = "signature",
        ANNOTATIONS = "annotations",
        TYPE_ANNOTATIONS = "typeAnnotations",
    }
    constant_pool = "jdk/internal/reflect/ConstantPool" { OWNER = "constantPoolOop", }
    method_accessor = "jdk/internal/reflect/MethodAccessorImpl" {}

    method_handle = "java/lang/invoke/MethodHandle" { FORM = "form", }
    lambda_form = "java/lang/invoke/LambdaForm" { ENTRY = "vmentry", }
    method_type = "java/lang/invoke/MethodType" { RESULT = "rtype", PARAMETERS = "ptypes", }
    call_site = "java/lang/invoke/CallSite" { TARGET = "target", }
    member_name = "java/lang/invoke/MemberName" {
        OWNER = "clazz",
        NAME = "name",
        TYPE = "type",
        FLAGS = "flags",
    }
    method_handle_natives = "java/lang/invoke/MethodHandleNatives" {
        FIND_TYPE = "findMethodHandleType"
            "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;",
        LINK_HANDLE = "linkMethodHandleConstant"
            "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)\
             Ljava/lang/invoke/MethodHandle;",
        LINK_METHOD = "linkMethod"
            "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;\
             [Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",
        LINK_CALL_SITE = "linkCallSite"
            "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;\
             Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",
        LINK_CONSTANT = "linkDynamicConstant"
            "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;\
             Ljava/lang/Object;)Ljava/lang/Object;",
    }

    protection_domain = "java/security/ProtectionDomain" {}
    access_controller = "java/security/AccessController" {}
    access_control_context = "java/security/AccessControlContext" {
        DOMAINS = "context",
        IS_PRIVILEGED = "isPrivileged",
        IS_AUTHORIZED = "isAuthorized",
        PRIVILEGED_CONTEXT = "privilegedContext",
    }
    memory_pool = "java/lang/management/MemoryPoolMXBean" {}
    memory_manager = "java/lang/management/MemoryManagerMXBean" {}
    memory_usage = "java/lang/management/MemoryUsage" {}
    thread_info = "java/lang/management/ThreadInfo" {}
    buffer = "java/nio/Buffer" { ADDRESS = "address", CAPACITY = "capacity", }
    direct_buffer = "sun/nio/ch/DirectBuffer" {}
    direct_byte_buffer = "java/nio/DirectByteBuffer" {}
}
