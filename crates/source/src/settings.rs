//! How a JVM reads jars, which its release and a few system properties decide.

use std::collections::BTreeMap;

use parentage_base::JdkRelease;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JarSettings {
    pub release: JdkRelease,
    /// The newest folder below `META-INF/versions` that counts. With 8, none does.
    pub newest_version: JdkRelease,
    /// Whether one malformed extra field keeps the whole jar from opening.
    pub checks_extra_fields: bool,
}

impl JarSettings {
    pub fn new(release: JdkRelease, properties: &BTreeMap<String, String>) -> Self {
        let property = |key: &str| properties.get(key).map(String::as_str);
        let mut settings = Self::from(release);
        if let Some(version) = property("jdk.util.jar.version") {
            let feature = version.split(['.', '-', '+']).next().and_then(|it| it.parse().ok());
            settings.newest_version = feature.map_or(release, JdkRelease).min(release);
        }
        if property("jdk.util.jar.enableMultiRelease") == Some("false") {
            settings.newest_version = JdkRelease::OLDEST;
        }
        if let Some(value) = property("jdk.util.zip.disableZip64ExtraFieldValidation")
            && (value.is_empty() || value.eq_ignore_ascii_case("true"))
        {
            settings.checks_extra_fields = false;
        }
        settings
    }
}

impl From<JdkRelease> for JarSettings {
    fn from(release: JdkRelease) -> Self {
        // JDK 8 and the VM's own reader do not look at extra fields that they have no use for.
        Self { release, newest_version: release, checks_extra_fields: release.at_least(9) }
    }
}
