use std::path::PathBuf;

use parentage_base::limits::MAX_HIERARCHY_DEPTH;
use parentage_source::SourceError;

/// Why a program could not be examined at all.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there are no classes to check in the inputs")]
    NoClasses,
    #[error("the main class {name} is not in the inputs{}", did_you_mean(near.as_deref()))]
    NoSuchMainClass { name: String, near: Option<String> },
    #[error("the main class {0} has no main method; --entry takes any class")]
    NoMainMethod(String),
    #[error(
        "the agent {class} has no static {method} method that takes a String, so java does not start"
    )]
    NoAgentMethod { class: String, method: &'static str },
    #[error("the main class {class} is not in the module {module}")]
    MainOutsideModule { class: String, module: String },
    #[error("the module {0} has no main class; name one, as in -m {0}/CLASS")]
    NoMainClassInModule(String),
    #[error("--entry {0} matches no class in the inputs")]
    NoSuchEntry(String),
    #[error("there is no loader named {name}; there are {}", known.join(", "))]
    NoSuchLoader { name: String, known: Vec<String> },
    #[error("the module {0} is neither in the JDK nor on the module path")]
    NoSuchModule(String),
    #[error("{}: the module {module} is damaged: {cause}", image.display())]
    DamagedModule { image: PathBuf, module: String, cause: String },
    #[error("{}: a class has more than {MAX_HIERARCHY_DEPTH} levels of supertypes", source_path.display())]
    HierarchyTooDeep { source_path: PathBuf },
    #[error("{}: its classes take more work to check than the limit allows", source_path.display())]
    TooMuchWork { source_path: PathBuf },
    #[error(transparent)]
    Source(#[from] SourceError),
}

fn did_you_mean(near: Option<&str>) -> String {
    near.map(|near| format!("; did you mean {near}?")).unwrap_or_default()
}
