//! The services whose providers the JDK itself loads, and the calls that make it do so.

use std::sync::LazyLock;

use hashbrown::HashSet;
use parentage_base::name::package_of;

/// A call into the JDK that loads providers.
struct Trigger {
    /// The class that declares the method, or with a final `/` its package.
    class: &'static str,
    /// None stands for all.
    methods: &'static [&'static str],
    /// The start of the name of each service.
    services: &'static [&'static str],
}

const fn on(
    class: &'static str,
    methods: &'static [&'static str],
    services: &'static [&'static str],
) -> Trigger {
    Trigger { class, methods, services }
}

const LOCALE_PROVIDERS: &[&str] = &[
    "java/text/spi/",
    "java/util/spi/Calendar",
    "java/util/spi/Currency",
    "java/util/spi/Locale",
    "java/util/spi/TimeZone",
];

const TRIGGERS: &[Trigger] = &[
    on("java/lang/System", &["getLogger"], &["java/lang/System$LoggerFinder"]),
    on("java/lang/System$LoggerFinder", &["getLoggerFinder"], &["java/lang/System$LoggerFinder"]),
    on(
        "java/net/InetAddress",
        &["getByName", "getAllByName", "getLocalHost"],
        &["java/net/spi/InetAddressResolverProvider"],
    ),
    on("java/net/URL", &["<init>", "of"], &["java/net/spi/URLStreamHandlerProvider"]),
    on("java/net/URI", &["toURL"], &["java/net/spi/URLStreamHandlerProvider"]),
    on("java/net/URL", &["getContent"], &["java/net/ContentHandlerFactory"]),
    on("java/net/URLConnection", &["getContent"], &["java/net/ContentHandlerFactory"]),
    on("java/nio/channels/Selector", &["open"], &["java/nio/channels/spi/SelectorProvider"]),
    on("java/nio/channels/SocketChannel", &["open"], &["java/nio/channels/spi/SelectorProvider"]),
    on(
        "java/nio/channels/ServerSocketChannel",
        &["open"],
        &["java/nio/channels/spi/SelectorProvider"],
    ),
    on("java/nio/channels/DatagramChannel", &["open"], &["java/nio/channels/spi/SelectorProvider"]),
    on(
        "java/nio/channels/spi/SelectorProvider",
        &["provider"],
        &["java/nio/channels/spi/SelectorProvider"],
    ),
    on("java/nio/channels/AsynchronousChannelGroup", &[], &["java/nio/channels/spi/Asynchronous"]),
    on(
        "java/nio/channels/AsynchronousSocketChannel",
        &["open"],
        &["java/nio/channels/spi/Asynchronous"],
    ),
    on(
        "java/nio/channels/AsynchronousServerSocketChannel",
        &["open"],
        &["java/nio/channels/spi/Asynchronous"],
    ),
    on(
        "java/nio/channels/spi/AsynchronousChannelProvider",
        &["provider"],
        &["java/nio/channels/spi/Asynchronous"],
    ),
    on(
        "java/nio/charset/Charset",
        &["forName", "isSupported", "availableCharsets"],
        &["java/nio/charset/spi/"],
    ),
    on(
        "java/nio/file/FileSystems",
        &["newFileSystem", "getFileSystem"],
        &["java/nio/file/spi/FileSystemProvider"],
    ),
    on(
        "java/nio/file/spi/FileSystemProvider",
        &["installedProviders"],
        &["java/nio/file/spi/FileSystemProvider"],
    ),
    on("java/nio/file/Files", &["probeContentType"], &["java/nio/file/spi/FileTypeDetector"]),
    on("java/rmi/server/RMIClassLoader", &[], &["java/rmi/server/RMIClassLoaderSpi"]),
    on("java/security/Security", &["getProviders", "getProvider"], &["java/security/Provider"]),
    on(
        "java/sql/DriverManager",
        &["getConnection", "getDriver", "getDrivers", "drivers"],
        &["java/sql/Driver"],
    ),
    on("java/text/", &["getInstance", "getAvailableLocales"], LOCALE_PROVIDERS),
    on(
        "java/time/ZoneId",
        &["of", "systemDefault", "getAvailableZoneIds"],
        &["java/time/zone/ZoneRulesProvider"],
    ),
    on("java/time/zone/ZoneRulesProvider", &[], &["java/time/zone/ZoneRulesProvider"]),
    on(
        "java/time/chrono/Chronology",
        &["of", "ofLocale", "getAvailableChronologies"],
        &["java/time/chrono/"],
    ),
    on("java/util/ResourceBundle", &["getBundle"], &["java/util/spi/ResourceBundle"]),
    on(
        "java/util/prefs/Preferences",
        &["userRoot", "systemRoot", "userNodeForPackage", "systemNodeForPackage"],
        &["java/util/prefs/"],
    ),
    on("java/util/random/", &["of", "all", "getDefault"], &["java/util/random/"]),
    on("java/util/spi/ToolProvider", &["findFirst"], &["java/util/spi/ToolProvider"]),
    on("java/awt/Toolkit", &["getDefaultToolkit"], &["javax/accessibility/AccessibilityProvider"]),
    on("java/awt/im/InputContext", &[], &["java/awt/im/spi/"]),
    on("javax/imageio/ImageIO", &[], &["javax/imageio/spi/"]),
    on("javax/imageio/spi/IIORegistry", &["getDefaultInstance"], &["javax/imageio/spi/"]),
    on(
        "javax/management/remote/JMXConnectorFactory",
        &[],
        &["javax/management/remote/JMXConnectorProvider"],
    ),
    on(
        "javax/management/remote/JMXConnectorServerFactory",
        &[],
        &["javax/management/remote/JMXConnectorServerProvider"],
    ),
    on("javax/naming/", &["<init>"], &["javax/naming/spi/InitialContextFactory"]),
    on("javax/naming/ldap/", &[], &["javax/naming/ldap/"]),
    on("javax/print/PrintServiceLookup", &[], &["javax/print/PrintServiceLookup"]),
    on("javax/print/StreamPrintServiceFactory", &[], &["javax/print/StreamPrintServiceFactory"]),
    on("javax/script/ScriptEngineManager", &["<init>"], &["javax/script/ScriptEngineFactory"]),
    on(
        "javax/security/auth/login/LoginContext",
        &["login"],
        &["javax/security/auth/spi/LoginModule"],
    ),
    on("javax/sound/midi/MidiSystem", &[], &["javax/sound/midi/spi/"]),
    on("javax/sound/sampled/AudioSystem", &[], &["javax/sound/sampled/spi/"]),
    on("javax/sql/rowset/RowSetProvider", &["newFactory"], &["javax/sql/rowset/RowSetFactory"]),
    on("javax/tools/ToolProvider", &[], &["javax/tools/"]),
    on("org/xml/sax/helpers/XMLReaderFactory", &["createXMLReader"], &["org/xml/sax/XMLReader"]),
    on("com/sun/net/httpserver/", &["create", "provider"], &["com/sun/net/httpserver/spi/"]),
    on("com/sun/tools/attach/", &["attach", "list", "providers"], &["com/sun/tools/attach/spi/"]),
    on("com/sun/jdi/Bootstrap", &[], &["com/sun/jdi/connect/"]),
];

/// Whether any method of a class of the JDK may load providers. This is quicker to ask.
pub(crate) fn may_load(class: &[u8]) -> bool {
    static HOLDERS: LazyLock<HashSet<&[u8]>> = LazyLock::new(|| {
        let holders = TRIGGERS.iter().map(|it| it.class);
        holders.map(|it| it.strip_suffix('/').unwrap_or(it).as_bytes()).collect()
    });
    class.starts_with(b"javax/xml/")
        || HOLDERS.contains(class)
        || HOLDERS.contains(package_of(class))
}

/// Whether a method of the JDK loads the providers of a service.
pub(crate) fn loads(class: &[u8], method: &[u8], service: &[u8]) -> bool {
    // Each of XML's factories is its own service.
    if service == class && class.starts_with(b"javax/xml/") {
        return matches!(method, b"newInstance" | b"newFactory" | b"newNSInstance");
    }
    TRIGGERS.iter().any(|it| {
        is_in(class, it.class)
            && (it.methods.is_empty() || it.methods.iter().any(|it| it.as_bytes() == method))
            && it.services.iter().any(|it| service.starts_with(it.as_bytes()))
    })
}

/// Whether any method of the JDK loads the providers of a service.
pub(crate) fn is_loaded_by_jdk(service: &[u8]) -> bool {
    let mut services = TRIGGERS.iter().flat_map(|it| it.services);
    service.starts_with(b"javax/xml/") || services.any(|it| service.starts_with(it.as_bytes()))
}

/// Whether the JDK carries on when a provider of this service fails, or asks only for one that a
/// setting names.
pub(crate) fn is_loaded_leniently(service: &[u8]) -> bool {
    const LENIENT: [&str; 7] = [
        "java/sql/Driver",
        "java/security/Provider",
        "javax/script/ScriptEngineFactory",
        "javax/accessibility/AccessibilityProvider",
        "javax/naming/spi/InitialContextFactory",
        "javax/print/",
        "javax/sound/",
    ];
    LENIENT.iter().chain(LOCALE_PROVIDERS).any(|it| service.starts_with(it.as_bytes()))
}

fn is_in(class: &[u8], class_or_package: &str) -> bool {
    match class_or_package.strip_suffix('/') {
        Some(package) => package_of(class) == package.as_bytes(),
        None => class == class_or_package.as_bytes(),
    }
}

#[cfg(test)]
mod tests {
    use parentage_classfile::ModuleDescriptor;
    use parentage_program::{Description, Program};
    use parentage_source::Reader;

    use super::*;

    #[test]
    fn every_standard_service_that_the_jdk_uses_has_a_trigger() {
        let program = Program::open(&Description::default()).unwrap();
        let mut services = Vec::new();
        for module in &program.sources {
            for (entry, _) in module.entries().filter(|it| it.1 == b"module-info.class") {
                let bytes = module.read(entry, &mut Reader::default()).unwrap();
                services.extend(ModuleDescriptor::parse(&bytes).unwrap().uses);
            }
        }
        // Only the compiler looks for annotation processors, and on a path of its own.
        services
            .retain(|it| it.starts_with("java") && !it.starts_with("javax/annotation/processing/"));
        assert!(services.len() > 50, "{services:?}");
        services.retain(|it| !is_loaded_by_jdk(it.as_bytes()));
        assert_eq!(services, [""; 0]);
    }
}
