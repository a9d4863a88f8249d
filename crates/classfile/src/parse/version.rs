//! Which class-file versions a release accepts (JVMS 4.1).

use super::{Checked, ParseOptions, fail};
use crate::{Fault, VersionProblem};

const OLDEST: u16 = 45;
const PREVIEW: u16 = 65535;

pub(super) fn check(major: u16, minor: u16, options: ParseOptions<'_>) -> Checked {
    let newest = options.release.class_version();
    let has_previews = options.release.at_least(11);
    let allows_any_minor = match options.release.0 {
        ..=10 => major < newest,
        11 => major == OLDEST,
        12.. => major < 56,
    };
    let problem = match (major, minor) {
        (_, PREVIEW) if options.release.0 == 11 && ![OLDEST, newest].contains(&major) => {
            VersionProblem::ForeignPreview
        }
        (..OLDEST, _) => VersionProblem::TooOld,
        _ if major > newest => VersionProblem::TooNew,
        _ if minor == 0 || allows_any_minor => return Ok(()),
        (_, PREVIEW) if major != newest => VersionProblem::ForeignPreview,
        (_, PREVIEW) if has_previews && options.enable_preview => return Ok(()),
        (_, PREVIEW) if has_previews => VersionProblem::PreviewDisabled,
        _ => VersionProblem::Minor,
    };
    fail(Fault::UnsupportedVersion { major, minor, problem })
}
