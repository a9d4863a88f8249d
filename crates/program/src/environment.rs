//! The options that the environment adds to a launch line.

use std::env;
use std::ffi::OsString;

use crate::argfile::{Words, split_at_spaces};
use crate::{Description, JavaOptions, Jdk, ProgramError};

/// The options that `java` would run with. The line's own beat all but those of `_JAVA_OPTIONS`.
pub(crate) fn add_options(
    description: &Description,
    notices: &mut Vec<String>,
) -> Result<JavaOptions, ProgramError> {
    let mut java = description.java.clone();
    if Jdk::has_modules(description) {
        add_earlier(&mut java, "JDK_JAVA_OPTIONS", notices)?;
    }
    add_earlier(&mut java, "JAVA_TOOL_OPTIONS", notices)?;
    add_later(&mut java, "_JAVA_OPTIONS", notices)?;
    Ok(java)
}

fn add_earlier(
    java: &mut JavaOptions,
    variable: &'static str,
    notices: &mut Vec<String>,
) -> Result<(), ProgramError> {
    let later = java.clone();
    add_later(java, variable, notices)?;
    java.properties.extend(later.properties);
    java.agents.rotate_left(later.agents.len());
    java.boot_append.rotate_left(later.boot_append.len());
    java.class_path = later.class_path.or(java.class_path.take());
    java.module_path = later.module_path.or(java.module_path.take());
    java.upgrade_module_path = later.upgrade_module_path.or(java.upgrade_module_path.take());
    java.illegal_access = later.illegal_access.or(java.illegal_access.take());
    if !later.limit_modules.is_empty() {
        java.limit_modules = later.limit_modules;
    }
    if later.verify_all || later.verify_none {
        (java.verify_all, java.verify_none) = (later.verify_all, later.verify_none);
    }
    Ok(())
}

fn add_later(
    java: &mut JavaOptions,
    variable: &'static str,
    notices: &mut Vec<String>,
) -> Result<(), ProgramError> {
    let text = env::var_os(variable).unwrap_or_default();
    let typed = split_at_spaces(&text.to_string_lossy());
    if typed.is_empty() {
        return Ok(());
    }
    notices.push(format!("the launch line also has the options in {variable}"));
    let words = Words::new(typed.into_iter().map(OsString::from).collect());
    take_all(java, words)
        .map_err(|error| ProgramError::InVariable { variable, error: Box::new(error) })
}

fn take_all(java: &mut JavaOptions, mut words: Words) -> Result<(), ProgramError> {
    while let Some(word) = words.next()? {
        let text = word.to_string_lossy().into_owned();
        if matches!(text.split('=').next(), Some("-jar" | "-m" | "--module")) {
            return Err(ProgramError::OnlyInLaunchLine { option: text });
        }
        if !java.take(&word, &mut words)? {
            return Err(ProgramError::UnknownOption { option: text });
        }
    }
    Ok(())
}
