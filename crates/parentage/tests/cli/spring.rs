//! The model of Spring, on stand-ins for its annotations.
//!
//! A `Made` in a test's source is a use of an absent class. So the classes that have errors are
//! those whose code Spring runs.

use std::sync::LazyLock;

use super::*;

/// Each line is a package below `org.springframework`, a name, and the rest of a declaration in which
/// `#` stands for the name.
const STAND_INS: &str = r#"
stereotype Component @interface # { String value() default ""; }
core.annotation AliasFor @interface # { Class<?> annotation(); String attribute() default ""; }
beans.factory.annotation Autowired @interface # {}
context.annotation Configuration @Component @interface # {}
context.annotation Bean @interface # {}
context.annotation Lazy @interface # {}
context.annotation Primary @interface # {}
context.annotation Import @interface # { Class<?>[] value(); }
context.annotation ComponentScan @interface # { String[] basePackages() default {}; }
context.annotation Conditional @interface # { Class<?>[] value(); }
context.annotation ImportSelector interface # { String[] selectImports(); }
context.annotation ImportBeanDefinitionRegistrar interface # { void registerBeanDefinitions(); }
context.annotation ProfileCondition class # {}
context.annotation Profile @Conditional(ProfileCondition.class) @interface # { String[] value(); }
boot.context.properties ConfigurationProperties @interface # { String value(); }
boot.context.properties EnableConfigurationProperties @interface # { Class<?>[] value(); }
boot.autoconfigure EnableAutoConfiguration @interface # { Class<?>[] exclude() default {}; }
boot.autoconfigure AutoConfigureAfter @interface # { Class<?>[] value(); }
boot.autoconfigure AutoConfigureBefore @interface # { Class<?>[] value(); }
boot.autoconfigure AutoConfigureOrder @interface # { int value(); }
boot.autoconfigure SpringBootApplication @Configuration @EnableAutoConfiguration @ComponentScan @interface # { @AliasFor(annotation = EnableAutoConfiguration.class) Class<?>[] exclude() default {}; @AliasFor(annotation = ComponentScan.class, attribute = "basePackages") String[] scanBasePackages() default {}; }
boot.autoconfigure.condition OnClassCondition class # {}
boot.autoconfigure.condition OnBeanCondition class # {}
boot.autoconfigure.condition OnPropertyCondition class # {}
boot.autoconfigure.condition OnResourceCondition class # {}
boot.autoconfigure.condition OnJavaCondition class # {}
boot.autoconfigure.condition OnWebApplicationCondition class # {}
boot.autoconfigure.condition AnyNestedCondition class # {}
boot.autoconfigure.condition AllNestedConditions class # {}
boot.autoconfigure.condition NoneNestedConditions class # {}
boot.autoconfigure.condition ConditionalOnClass @Conditional(OnClassCondition.class) @interface # { Class<?>[] value(); }
boot.autoconfigure.condition ConditionalOnMissingClass @Conditional(OnClassCondition.class) @interface # { String[] value(); }
boot.autoconfigure.condition ConditionalOnBean @Conditional(OnBeanCondition.class) @interface # { Class<?>[] value() default {}; String[] name() default {}; }
boot.autoconfigure.condition ConditionalOnMissingBean @Conditional(OnBeanCondition.class) @interface # { Class<?>[] value() default {}; }
boot.autoconfigure.condition ConditionalOnSingleCandidate @Conditional(OnBeanCondition.class) @interface # { Class<?> value(); }
boot.autoconfigure.condition ConditionalOnProperty @Conditional(OnPropertyCondition.class) @interface # { String prefix() default ""; String[] name(); String havingValue() default ""; boolean matchIfMissing() default false; }
boot.autoconfigure.condition ConditionalOnBooleanProperty @Conditional(OnPropertyCondition.class) @interface # { String[] value(); }
boot.autoconfigure.condition ConditionalOnResource @Conditional(OnResourceCondition.class) @interface # { String[] resources(); }
boot.autoconfigure.condition ConditionalOnJava @Conditional(OnJavaCondition.class) @interface # { Version value(); enum Version { EIGHT, THIRTY_NINE } }
boot.autoconfigure.condition ConditionalOnWebApplication @Conditional(OnWebApplicationCondition.class) @interface # {}
boot.autoconfigure.condition ConditionalOnNotWebApplication @Conditional(OnWebApplicationCondition.class) @interface # {}
"#;

const AUTO_CONFIGURATIONS: &str = "org.springframework.boot.autoconfigure.EnableAutoConfiguration";

fn stand_ins() -> impl Iterator<Item = [&'static str; 3]> {
    let lines = STAND_INS.trim().lines();
    lines.map(|it| it.splitn(3, ' ').collect::<Vec<_>>().try_into().unwrap())
}

fn imports() -> String {
    stand_ins().map(|[package, ..]| format!("import org.springframework.{package}.*; ")).collect()
}

static SPRING_JAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut sources = Vec::new();
    for [package, name, declaration] in stand_ins() {
        let retention = match declaration.contains("@interface") {
            true => "@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)",
            false => "",
        };
        let declaration = declaration.replace('#', name);
        let text = format!(
            "package org.springframework.{package}; {} {retention} public {declaration}",
            imports()
        );
        sources.push((format!("{name}.java"), text));
    }
    let folder = Folder::new();
    let sources: Vec<_> = sources.iter().map(|(path, text)| (&**path, &**text)).collect();
    folder.javac("spring", "", &sources);
    assert_eq!(folder.tool("jar", "cf spring.jar -C spring .").status, 0);
    std::fs::read(folder.0.path().join("spring.jar")).unwrap()
});

/// `app.Main` has these annotations and scans `app`, where `scanned` are. `others` are in `lib`.
fn application(annotations: &str, scanned: &str, others: &str) -> Folder {
    let folder = Folder::new();
    folder.write("spring.jar", &*SPRING_JAR);
    let source = |package: &str, text: &str| {
        let text = text.replace("Made", "gone.Gone.a();");
        format!("package {package}; import gone.Gone; {} {text}", imports())
    };
    let main = format!(
        "{annotations} public class Main {{ public static void main(String[] a) {{}} }} {scanned}"
    );
    // Only a member class can be public without a file of its own.
    let sources = [
        ("Main.java", &*source("app", &format!("import lib.L.*; {main}"))),
        ("L.java", &*source("lib", &format!("public interface L {{ {others} }}"))),
        (
            "Gone.java",
            "package gone; public class Gone extends Exception { public static void a() {} }",
        ),
    ];
    folder.javac("app", "-proc:none -cp spring.jar", &sources);
    folder.remove("app/gone/Gone.class");
    folder
}

fn list_auto_configurations(folder: &Folder, classes: &str) {
    let classes: Vec<_> = classes.split(' ').map(|it| format!("lib.L${it}")).collect();
    folder.write(
        "app/META-INF/spring.factories",
        format!("{AUTO_CONFIGURATIONS}={}", classes.join(",")),
    );
}

/// The simple names of the classes with errors, sorted.
fn made_with(folder: &Folder, arguments: &str) -> String {
    let errors = folder.errors(arguments);
    let mut names: Vec<_> = errors.iter().filter_map(|it| it.rsplit(['.', '$']).next()).collect();
    names.sort_unstable();
    names.dedup();
    names.join(" ")
}

fn made(folder: &Folder) -> String {
    made_with(folder, "--main app.Main app spring.jar")
}

fn report(folder: &Folder) -> serde_json::Value {
    folder.run("check --format json --main app.Main app spring.jar").json()
}

#[test]
fn scans_imports_members_and_superclasses_bring_classes_in() {
    let scanned = "
        @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
        @Component @interface Worker {}
        @Worker class Scanned { Scanned() { Made } }
        class Plain { Plain() { Made } }
        @Component class Wired { @Autowired void set(String it) { Made } }
        @Component class Idle { void set(String it) { Made } }";
    let others = "
        @Import(OfBase.class) class Base { @Bean String name() { Made return null; } }
        @Configuration class Imported extends Base {
            @Configuration static class Member { Member() { Made } }
        }
        class OfBase { OfBase() { Made } }
        @Component class Outside { Outside() { Made } }";
    let folder = application("@SpringBootApplication @Import(Imported.class)", scanned, others);
    assert_eq!(made(&folder), "Base Member OfBase Scanned Wired");
    let folder =
        application(r#"@SpringBootApplication(scanBasePackages = "lib")"#, scanned, others);
    assert_eq!(made(&folder), "Base Member OfBase Outside");
}

#[test]
fn selectors_and_registrars_are_called() {
    let others = r#"
        class Only implements ImportSelector {
            public String[] selectImports() { return new String[] {"lib.L$Sure"}; }
        }
        class Either implements ImportSelector {
            public String[] selectImports() {
                return new String[] {Math.random() < 1 ? Perhaps.class.getName() : ""};
            }
        }
        class Registrar implements ImportBeanDefinitionRegistrar {
            public void registerBeanDefinitions() { Made }
        }
        @Configuration class Sure { Gone field; }
        @Configuration class Perhaps { Gone field; }"#;
    let folder = application("@Import({Only.class, Either.class, Registrar.class})", "", others);
    assert_eq!(made(&folder), "Registrar Sure");
    let report = report(&folder);
    let warning = &report["findings"][2];
    assert_eq!(warning["severity"], "warning");
    assert_eq!(warning["only_if"], "L.Either selects L.Perhaps");
}

#[test]
fn the_order_of_auto_configurations_decides_conditions_on_beans() {
    let others = "
        interface Pool {} interface Cache {} interface Queue {} interface Clock {}
        @AutoConfigureAfter(Pools.class) @ConditionalOnBean(Pool.class) class After { After() { Made } }
        @ConditionalOnBean(Pool.class) class Advance { Advance() { Made } }
        @AutoConfigureOrder(1) @ConditionalOnBean(name = \"pool\") class Late { Late() { Made } }
        @AutoConfigureBefore(Pools.class) @ConditionalOnBean(Cache.class) class Sooner { Sooner() { Made } }
        class Pools {
            @Bean Pool pool() { return null; }
            @Bean Cache cache() { return null; }
            @Bean Queue one() { return null; }
            @Bean Queue two() { return null; }
            @Bean @Primary Pool main() { return null; }
        }
        class Replaced { @Bean @ConditionalOnMissingBean Clock clock() { Made return null; } }
        class Standard { @Bean @ConditionalOnMissingBean Runnable task() { Made return null; } }
        @ConditionalOnSingleCandidate(Pool.class) class Single { Single() { Made } }
        @ConditionalOnSingleCandidate(Queue.class) class Two { Two() { Made } }
        class Excluded { Excluded() { Made } }";
    let scanned = "@Component class OwnClock implements Clock {}";
    let folder = application("@SpringBootApplication(exclude = Excluded.class)", scanned, others);
    list_auto_configurations(
        &folder,
        "Two Single Standard Replaced Pools Sooner Late Advance After Excluded",
    );
    assert_eq!(made(&folder), "After Late Single Standard");
    folder.write("app/application.properties", "spring.autoconfigure.exclude=lib.L$Pools");
    assert_eq!(made(&folder), "Standard");
}

#[test]
fn boot_3_reads_imports_files_alone() {
    let folder = application(
        "@SpringBootApplication",
        "",
        "class Old { Old() { Made } } class New { New() { Made } }",
    );
    list_auto_configurations(&folder, "Old");
    let file =
        "app/META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports";
    folder.write(file, "# One, for now\nlib.L$New # this\n");
    assert_eq!(made(&folder), "Old");
    for (class, expected) in [
        ("org/springframework/boot/context/annotation/ImportCandidates", "New Old"),
        ("org/springframework/boot/SpringApplicationAotProcessor", "New"),
    ] {
        folder.write(&format!("app/{class}.class"), ClassWriter::new(class).finish());
        assert_eq!(made(&folder), expected);
    }
    folder.write(file, "lib.Lost\n");
    let message = &report(&folder)["findings"][0]["message"];
    assert_eq!(message, "Spring imports the auto-configuration lib.Lost, which is not found");
}

#[test]
fn conditions_on_classes_resources_java_and_the_web_are_decided() {
    let scanned = r#"
        class Broken extends Gone {}
        @Component @ConditionalOnClass(String.class) class Present { Present() { Made } }
        @Component @ConditionalOnClass(Broken.class) class Unloadable { Unloadable() { Made } }
        @Component @ConditionalOnClass(Gone.class) class Guarded extends Gone {}
        @Component @ConditionalOnMissingClass("gone.Gone") class Missing { Missing() { Made } }
        @Component @ConditionalOnResource(resources = "classpath:a.txt") class File { File() { Made } }
        @Component @ConditionalOnJava(ConditionalOnJava.Version.EIGHT) class Java { Java() { Made } }
        @Component @ConditionalOnJava(ConditionalOnJava.Version.THIRTY_NINE) class Future { Future() { Made } }
        @Component @ConditionalOnWebApplication class Web { Web() { Made } }
        @Component @ConditionalOnNotWebApplication class Batch { Batch() { Made } }"#;
    let folder = application("@SpringBootApplication", scanned, "");
    assert_eq!(made(&folder), "Batch Java Missing Present");
    folder.write("app/a.txt", "");
    for class in [
        "javax/servlet/Servlet",
        "org/springframework/web/context/ConfigurableWebApplicationContext",
    ] {
        folder.write(&format!("app/{class}.class"), ClassWriter::new(class).finish());
    }
    assert_eq!(made(&folder), "File Java Missing Present Web");
    folder.write("app/application.yml", "spring.main.web-application-type: none");
    assert_eq!(made(&folder), "Batch File Java Missing Present");
}

#[test]
fn properties_come_from_files_profiles_and_the_launch_line() {
    let scanned = r#"
        @Component @ConditionalOnProperty(prefix = "shop", name = "cache-kind", havingValue = "disk")
        class Disk { Disk() { Made } }
        @Component @ConditionalOnProperty(name = "shop.audit", matchIfMissing = true)
        class Audit { Audit() { Made } }
        @Component @ConditionalOnBooleanProperty("shop.mail") class Mail { Mail() { Made } }
        @Component @Profile("live & !eu") class Live { Live() { Made } }"#;
    let folder = application("@SpringBootApplication", scanned, "");
    assert_eq!(made(&folder), "Audit");
    let yaml = "shop: {cacheKind: '${KIND:Disk}', audit: off}\n---\nspring.config.activate.on-profile: live\nshop.mail: true\n";
    folder.write("app/application.yaml", yaml);
    assert_eq!(made(&folder), "Disk");
    folder.write("app/config/application.properties", "spring.profiles.active=live");
    assert_eq!(made(&folder), "Disk Live Mail");
    folder.write("app/application-live.properties", "shop.cache_kind=memory");
    assert_eq!(made(&folder), "Live Mail");
    let line = "-- java -Dshop.audit=true -Dshop.mail=true -cp app:spring.jar app.Main --shop.mail=false --spring.profiles.active=live,eu";
    assert_eq!(made_with(&folder, line), "Audit");

    folder.write("app/application.yaml", "shop: [");
    assert_eq!(made(&folder), "");
    let report = report(&folder);
    assert!(
        report["notices"][0].as_str().unwrap().starts_with("app: application.yaml is not used: ")
    );
}

#[test]
fn nested_conditions_combine_and_other_conditions_are_undecided() {
    let members = r#"{ @ConditionalOnClass(String.class) class A {} @ConditionalOnProperty(name = "b") class B {} }"#;
    let scanned = format!(
        "class AnyOf extends AnyNestedCondition {members}
        class AllOf extends AllNestedConditions {members}
        class NoneOf extends NoneNestedConditions {members}
        class Custom {{ boolean matches() {{ Made return true; }} }}
        @Component @Conditional(AnyOf.class) class Any {{ Gone field; }}
        @Component @Conditional(AllOf.class) class All {{ Gone field; }}
        @Component @Conditional(NoneOf.class) class None {{ Gone field; }}
        @Component @Conditional(Custom.class) class Open {{ Gone field; }}
        @Component @ConditionalOnBean(Open.class) class Then {{ Gone field; }}
        @Component @Lazy class Unwanted {{ Gone field; }}"
    );
    let folder = application("@SpringBootApplication", &scanned, "");
    let findings = folder.run("check --format json --main app.Main app spring.jar").findings();
    let expected = [
        "error missing-class app.Any",
        "error missing-class app.Custom",
        "warning missing-class app.Open",
        "warning missing-class app.Then",
        "warning missing-class app.Unwanted",
    ];
    assert_eq!(findings, expected);
    assert_eq!(report(&folder)["findings"][2]["only_if"], "the condition Custom holds for Open");
}

#[test]
fn a_setter_is_called_only_if_its_property_is_set() {
    let others = r#"
        @ConfigurationProperties("shop") class Shop {
            public void setMaxSize(int it) { Made }
            public Mail getMail() { return new Mail(); }
        }
        class Mail { public void setHost(String it) { Made } }"#;
    let folder =
        application("@Configuration @EnableConfigurationProperties(Shop.class)", "", others);
    assert_eq!(made(&folder), "");
    folder.write("app/application.properties", "shop.mail.host=a");
    assert_eq!(made(&folder), "Mail");
    folder.write("app/application.properties", "shop.max-size=1");
    assert_eq!(made(&folder), "Shop");
}

#[test]
fn reflection_needs_every_signature_of_a_bean() {
    let scanned = "
        @Configuration class Setup {
            @Bean @ConditionalOnClass(Gone.class) Gone skipped() { return null; }
            @Bean Result result() { return null; }
            @Bean Built built() { return null; }
            @Bean @ConditionalOnClass(Gone.class) Unused unused() { return null; }
        }
        class Parent { private void stop() throws Gone {} }
        class Result extends Parent {}
        class Built { Built(Gone it) {} }
        class Unused { Gone field; }
        @Component class Constructed { Constructed() {} Constructed(Gone[] it) {} }
        @Component class Unloadable extends Gone {}
        @Component @Import(Gone.class) class Importer {}";
    let folder = application("@SpringBootApplication", scanned, "");
    assert_eq!(made(&folder), "Constructed Importer Parent Setup Unloadable");
    let report = report(&folder);
    let message = report["findings"][3]["message"].as_str().unwrap();
    let expected = "Spring lists the methods of app.Setup, and Gone skipped() names gone.Gone, which is not found";
    assert!(message.starts_with(expected), "{message}");
}

#[test]
fn cycles_end() {
    let scanned = r#"
        @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
        @Loop @Component @interface Loop {}
        @Loop @ComponentScan @Import(Two.class) class One { One() { Made } }
        @Import(One.class) class Two { Two() { Made } }
        class Again extends AnyNestedCondition { @Conditional(Again.class) class A {} }
        @Component @Conditional(Again.class) class Nested { Nested() { Made } }
        @Component @ConditionalOnProperty(name = "a") class Placeholder { Placeholder() { Made } }"#;
    let others = "@AutoConfigureAfter(B.class) class A { A() { Made } } @AutoConfigureAfter(A.class) class B {}";
    let folder = application("@SpringBootApplication", scanned, others);
    list_auto_configurations(&folder, "A B");
    folder
        .write("app/application.properties", "a=${a}\nspring.config.import=application.properties");
    assert_eq!(made(&folder), "A One Two");
}
