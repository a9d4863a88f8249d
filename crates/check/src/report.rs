//! The answers of `check`, `which` and `tree`. Serialized, they are the JSON reports.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The version of the JSON reports. Fields may be added without changing it.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub schema: u32,
    pub target: Platform,
    pub entry_points: Vec<EntryPoint>,
    pub summary: Summary,
    /// What the summary does not cover.
    pub unchecked: Vec<Unchecked>,
    pub findings: Vec<Finding>,
    /// Every class that the target cannot load or link, whatever its severity.
    pub unlinkable: Vec<Unlinkable>,
    /// About the inputs.
    pub notices: Vec<String>,
}

impl Report {
    /// For a format that has one place for both.
    pub fn notices_with_unchecked(&self) -> Vec<String> {
        let unchecked = self.unchecked.iter().map(Unchecked::to_string);
        self.notices.iter().cloned().chain(unchecked).collect()
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Platform {
    pub platform: &'static str,
    pub version: u16,
    /// `JDK 17`.
    #[serde(skip)]
    pub title: String,
    /// How it was chosen: `JAVA_HOME`.
    #[serde(skip)]
    pub found_by: String,
    /// What cannot be checked for want of the platform's own classes.
    #[serde(skip)]
    pub blind_spot: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct EntryPoint {
    pub rule: EntryRule,
    /// A class, a pattern or a path.
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EntryRule {
    Main,
    Pattern,
    MainClass,
    StartClass,
    WebApplication,
    Module,
    Components,
    Folder,
    FirstEntry,
    Agent,
    /// The `entries` of the loader with this name.
    Entered,
    /// The activator and the components of the bundle with this name.
    Bundle,
    /// The classes of the patch with this path.
    Patch,
}

#[derive(Clone, Debug, Serialize)]
pub struct Unchecked {
    pub kind: UncheckedKind,
    pub message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub loaders: Vec<String>,
    /// What records the loaders, and where a run enters them.
    pub command: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum UncheckedKind {
    MadeLoader,
    NoEntryPoint,
}

impl fmt::Display for Unchecked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "not checked: {}; record a run with: {}", self.message, self.command)
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Summary {
    pub classes: usize,
    pub errors: usize,
    pub warnings: usize,
    pub notes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub severity: Severity,
    pub phase: Phase,
    /// Absent from a mere hazard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throws: Option<&'static str>,
    pub class: String,
    pub loader: String,
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    pub message: String,
    /// The same for all the findings that one accident explains.
    pub cause: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// The copies of the class that the finding is about, where they explain it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<ClassCopy>,
    /// If a build describes the program, the dependencies that the finding is about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<InvolvedDependency>,
    /// For an error, the methods that lead to it from an entry point.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reached_by: Vec<String>,
    /// A change that removed the errors of this cause when the program was checked with it, or a
    /// rule for R8, which cannot be tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// One sentence that says why it has its severity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// The undecided choice that a warning about an absent library hangs on: "`useOpenSsl` is true".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_if: Option<String>,
    /// Where `api-versions.xml` is used, the levels on which it throws: `23`, `36.1`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub api_levels: Vec<String>,
    /// Whether a handler catches the error, in its own method or on every path to it.
    #[serde(skip)]
    pub is_caught: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct InvolvedDependency {
    pub status: DependencyStatus,
    pub coordinates: String,
    pub scope: String,
    /// From the module down to what asks for it.
    pub chain: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DependencyStatus {
    Used,
    /// It lost a conflict to another version.
    Omitted,
    /// The build has it, and the running program does not.
    OtherScope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    MissingModule,
    SplitPackage,
    UnresolvableModule,
    UnresolvedBundle,
    BadClassFile,
    UnsupportedVersion,
    WrongName,
    ProhibitedPackage,
    SignerMismatch,
    BadSupertype,
    FinalOverride,
    CircularHierarchy,
    SharedDex,
    SealedPackage,
    VerifyFailure,
    LoaderConstraint,
    MissingMethod,
    MissingField,
    MissingClass,
    Inaccessible,
    ChangedKind,
    NotInstantiable,
    DroppedInterface,
    MissingImplementation,
    AmbiguousDefault,
    InitCycle,
    BrokenService,
    ClosedPackage,
    SystemLoaderCast,
    SharedNativeLibrary,
    MissingNativeLibrary,
    MissingNativeMethod,
    PatchedTooLate,
    StaleConstant,
    StaleSwitch,
    MappingMismatch,
    MissingResource,
    UndeclaredComponent,
    ShadowedClass,
    SplitIdentity,
    HiddenResource,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Load,
    Verify,
    Prepare,
    Resolve,
    Initialize,
    Use,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Target {
    pub class: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub descriptor: Option<String>,
}

/// A place in the finding's class.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Location {
    pub method: String,
    pub descriptor: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// One copy of a class or a resource.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ClassCopy {
    pub status: CopyStatus,
    pub loader: String,
    pub source: String,
    /// The library and its version, as far as the source tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Whether it has the member in question.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has_member: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CopyStatus {
    /// The copy that the loader gets.
    Loaded,
    /// The loader would get it, but for another.
    Hidden,
    /// The loader never looks there.
    Unseen,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unlinkable {
    pub class: String,
    pub loader: String,
    pub throws: &'static str,
}

/// The answer of `which`.
#[derive(Clone, Debug, Serialize)]
pub struct Which {
    pub schema: u32,
    pub target: Platform,
    pub kind: NameKind,
    /// The class or the resource.
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
    pub from: String,
    /// Whether the loader gets what was asked for.
    pub found: bool,
    /// The loaders whose own paths are searched, in order, up to the one that answers.
    pub steps: Vec<Step>,
    /// The routes that decide those steps.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<RouteTaken>,
    pub copies: Vec<FoundCopy>,
    /// Classes of the same simple name, when there is no copy.
    pub similar: Vec<String>,
    pub notices: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum NameKind {
    Class,
    Member,
    Resource,
}

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub loader: String,
    pub found: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct RouteTaken {
    pub loader: String,
    /// In order. The loader's own name stands for its own path.
    pub asks: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FoundCopy {
    #[serde(flatten)]
    pub copy: ClassCopy,
    /// Its name in the source, which a multi-release jar may put under `META-INF/versions`.
    pub entry: String,
    /// Whether its bytes are those of the loaded copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identical: Option<bool>,
    /// What loading it throws.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throws: Option<&'static str>,
    /// Why it fails, or why it is unseen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
    /// The members of the name in question that it declares or inherits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<FoundMember>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FoundMember {
    /// The class that declares it.
    pub class: String,
    pub descriptor: String,
    /// As Java source has it.
    pub declaration: String,
}

/// The answer of `tree`.
#[derive(Clone, Debug, Serialize)]
pub struct Tree {
    pub schema: u32,
    pub target: Platform,
    /// Parents come before their children.
    pub loaders: Vec<TreeLoader>,
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TreeLoader {
    pub name: String,
    pub parent: Option<String>,
    pub delegation: &'static str,
    /// On Android, the simple name of its class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<&'static str>,
    /// The loaders of its shared libraries.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub libraries: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<TreeRoute>,
    /// How many classes it defines.
    pub classes: usize,
    pub path: Vec<TreeEntry>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TreeRoute {
    /// `a.b`, `a.b.*` or `*`.
    pub packages: Vec<String>,
    pub classes: Vec<String>,
    /// In order. The loader's own name stands for its own path.
    pub asks: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TreeEntry {
    pub source: String,
    pub kind: &'static str,
    /// `plugin` or `patch`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<&'static str>,
    /// Whether it ships with the platform.
    pub platform: bool,
    /// How many of its classes the loader defines.
    pub classes: usize,
    /// How many of its classes never load, as another copy comes first.
    pub hidden: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The jar whose manifest put it on the path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub named_by: Option<String>,
}
