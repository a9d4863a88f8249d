//! The names of the Spring classes that the model knows.

pub(super) const COMPONENT: &[u8] = b"org/springframework/stereotype/Component";

pub(super) const BEAN: &[u8] = b"org/springframework/context/annotation/Bean";
pub(super) const COMPONENT_SCAN: &[u8] = b"org/springframework/context/annotation/ComponentScan";
pub(super) const COMPONENT_SCANS: &[u8] = b"org/springframework/context/annotation/ComponentScans";
pub(super) const CONDITIONAL: &[u8] = b"org/springframework/context/annotation/Conditional";
pub(super) const CONFIGURATION: &[u8] = b"org/springframework/context/annotation/Configuration";
pub(super) const DEFERRED_IMPORT_SELECTOR: &[u8] =
    b"org/springframework/context/annotation/DeferredImportSelector";
pub(super) const IMPORT: &[u8] = b"org/springframework/context/annotation/Import";
pub(super) const IMPORT_BEAN_DEFINITION_REGISTRAR: &[u8] =
    b"org/springframework/context/annotation/ImportBeanDefinitionRegistrar";
pub(super) const IMPORT_RESOURCE: &[u8] = b"org/springframework/context/annotation/ImportResource";
pub(super) const IMPORT_SELECTOR: &[u8] = b"org/springframework/context/annotation/ImportSelector";
pub(super) const LAZY: &[u8] = b"org/springframework/context/annotation/Lazy";
pub(super) const PRIMARY: &[u8] = b"org/springframework/context/annotation/Primary";
pub(super) const PROFILE: &[u8] = b"org/springframework/context/annotation/Profile";
pub(super) const PROPERTY_SOURCE: &[u8] = b"org/springframework/context/annotation/PropertySource";
pub(super) const PROPERTY_SOURCES: &[u8] =
    b"org/springframework/context/annotation/PropertySources";
pub(super) const SCOPE: &[u8] = b"org/springframework/context/annotation/Scope";

pub(super) const ALIAS_FOR: &[u8] = b"org/springframework/core/annotation/AliasFor";
pub(super) const ORDER: &[u8] = b"org/springframework/core/annotation/Order";

pub(super) const FACTORY_BEAN: &[u8] = b"org/springframework/beans/factory/FactoryBean";

pub(super) const WEB_APPLICATION_TYPE: &[u8] = b"org/springframework/boot/WebApplicationType";

pub(super) const ENVIRONMENT_POST_PROCESSOR: &[u8] =
    b"org/springframework/boot/env/EnvironmentPostProcessor";

pub(super) const CONFIGURATION_PROPERTIES: &[u8] =
    b"org/springframework/boot/context/properties/ConfigurationProperties";
pub(super) const CONFIGURATION_PROPERTIES_SCAN: &[u8] =
    b"org/springframework/boot/context/properties/ConfigurationPropertiesScan";
pub(super) const ENABLE_CONFIGURATION_PROPERTIES: &[u8] =
    b"org/springframework/boot/context/properties/EnableConfigurationProperties";

pub(super) const AUTO_CONFIGURATION: &[u8] =
    b"org/springframework/boot/autoconfigure/AutoConfiguration";
pub(super) const AUTO_CONFIGURATION_IMPORT_SELECTOR: &[u8] =
    b"org/springframework/boot/autoconfigure/AutoConfigurationImportSelector";
pub(super) const AUTO_CONFIGURE_AFTER: &[u8] =
    b"org/springframework/boot/autoconfigure/AutoConfigureAfter";
pub(super) const AUTO_CONFIGURE_BEFORE: &[u8] =
    b"org/springframework/boot/autoconfigure/AutoConfigureBefore";
pub(super) const AUTO_CONFIGURE_ORDER: &[u8] =
    b"org/springframework/boot/autoconfigure/AutoConfigureOrder";
pub(super) const ENABLE_AUTO_CONFIGURATION: &[u8] =
    b"org/springframework/boot/autoconfigure/EnableAutoConfiguration";
pub(super) const IMPORT_AUTO_CONFIGURATION: &[u8] =
    b"org/springframework/boot/autoconfigure/ImportAutoConfiguration";

pub(super) const ALL_NESTED_CONDITIONS: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/AllNestedConditions";
pub(super) const ANY_NESTED_CONDITION: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/AnyNestedCondition";
pub(super) const NONE_NESTED_CONDITIONS: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/NoneNestedConditions";
pub(super) const ON_BEAN: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnBean";
pub(super) const ON_BOOLEAN_PROPERTIES: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnBooleanProperties";
pub(super) const ON_BOOLEAN_PROPERTY: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnBooleanProperty";
pub(super) const ON_CLASS: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnClass";
pub(super) const ON_CLOUD_PLATFORM: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnCloudPlatform";
pub(super) const ON_EXPRESSION: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnExpression";
pub(super) const ON_JAVA: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnJava";
pub(super) const ON_MISSING_BEAN: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnMissingBean";
pub(super) const ON_MISSING_CLASS: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnMissingClass";
pub(super) const ON_NOT_WAR_DEPLOYMENT: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnNotWarDeployment";
pub(super) const ON_NOT_WEB_APPLICATION: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnNotWebApplication";
pub(super) const ON_PROPERTIES: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnProperties";
pub(super) const ON_PROPERTY: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnProperty";
pub(super) const ON_RESOURCE: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnResource";
pub(super) const ON_SINGLE_CANDIDATE: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnSingleCandidate";
pub(super) const ON_THREADING: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnThreading";
pub(super) const ON_WEB_APPLICATION: &[u8] =
    b"org/springframework/boot/autoconfigure/condition/ConditionalOnWebApplication";

pub(super) const DISPATCHER_SERVLET: &[u8] = b"org/springframework/web/servlet/DispatcherServlet";

/// Only Boot 2.7 and later, which read `.imports` files, have this class.
pub(super) const SINCE_BOOT_2_7: &[u8] =
    b"org/springframework/boot/context/annotation/ImportCandidates";
pub(super) const SINCE_BOOT_3: &[u8] = b"org/springframework/boot/SpringApplicationAotProcessor";

pub(crate) fn is_of_spring(class: &[u8]) -> bool {
    class.starts_with(b"org/springframework/")
}

/// A jar that merges all of its libraries has Boot's classes beside the program's own.
pub(super) fn is_of_spring_boot(class: &[u8]) -> bool {
    class.starts_with(b"org/springframework/boot/")
}
