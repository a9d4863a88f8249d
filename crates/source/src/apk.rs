//! Android's archives: APKs, jars of dex files, and the bundles that APKs are built from.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use parentage_base::name;

use crate::allowance::Allowance;
use crate::index::{EntryId, Index};
use crate::jar::Jar;
use crate::zip::{self, Dialect};
use crate::{Cause, Source, SourceError};

const DEX_MAGIC: &[u8] = b"dex\n";
const MANIFEST: &str = "AndroidManifest.xml";
const BASE_MANIFEST: &[u8] = b"base/manifest/AndroidManifest.xml";

/// An APK, or one module of a bundle, which becomes an APK on the way to a device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The dex files that ART reads, in order.
    pub dex_files: Vec<EntryId>,
    /// The first name in the sequence that is absent, where ART stops.
    pub gap: String,
    /// The dex files that come after the gap, in order.
    pub beyond_gap: Vec<EntryId>,
    pub manifest: Option<EntryId>,
}

impl Source {
    /// Whether this is an Android App Bundle.
    pub fn is_bundle(&self) -> bool {
        self.find(BASE_MANIFEST).is_some()
    }

    /// An archive as one split; or a bundle's base, then its other modules by name.
    pub fn splits(&self) -> Vec<Split> {
        if !self.is_bundle() {
            return vec![self.split("", MANIFEST)];
        }
        let manifest = format!("/manifest/{MANIFEST}");
        let mut modules: Vec<_> = (self.entries())
            .filter_map(|(_, entry)| entry.strip_suffix(manifest.as_bytes()))
            .filter(|module| !module.contains(&b'/'))
            .map(name::text)
            .collect();
        modules.sort_by(|a, b| (a != "base", a).cmp(&(b != "base", b)));
        let split = |module| self.split(&format!("{module}/dex/"), &format!("{module}{manifest}"));
        modules.into_iter().map(split).collect()
    }

    fn split(&self, folder: &str, manifest: &str) -> Split {
        let prefix = name::encode(folder);
        let mut numbered: Vec<_> = (self.entries())
            .filter_map(|(id, entry)| Some((dex_number(entry.strip_prefix(&*prefix)?)?, id)))
            .collect();
        numbered.sort_unstable();
        let read = (1..).zip(&numbered).take_while(|(next, (number, _))| next == number).count();
        let mut dex_files: Vec<_> = numbered.into_iter().map(|(_, id)| id).collect();
        let beyond_gap = dex_files.split_off(read);
        let gap = match read {
            0 => format!("{folder}classes.dex"),
            _ => format!("{folder}classes{}.dex", read + 1),
        };
        Split { dex_files, gap, beyond_gap, manifest: self.find(&name::encode(manifest)) }
    }
}

/// 1 for `classes.dex`, 2 for `classes2.dex`. ART asks for no `classes1.dex` or `classes02.dex`.
fn dex_number(entry: &[u8]) -> Option<u32> {
    match entry.strip_prefix(b"classes")?.strip_suffix(b".dex")? {
        [] => Some(1),
        [b'1'] => None,
        digits @ [b'1'..=b'9', ..] => str::from_utf8(digits).ok()?.parse().ok(),
        _ => None,
    }
}

pub(crate) fn is_bare_dex(path: &Path) -> Result<bool, Cause> {
    let mut magic = Vec::new();
    File::open(path)?.take(DEX_MAGIC.len() as u64).read_to_end(&mut magic)?;
    Ok(magic == DEX_MAGIC)
}

/// Opens a zip for ART, to which `META-INF/MANIFEST.MF` is a resource like any other.
pub(crate) fn open(path: &Path) -> Result<(Jar, Index), SourceError> {
    let mut index = Index::default();
    let file = zip::open(path, Dialect::Android, |name, extent| index.push(&[name], extent));
    let file = file.map_err(|cause| match cause {
        Cause::NotZip => SourceError::new(path, Cause::NeitherDexNorZip),
        cause => SourceError::new(path, cause),
    })?;
    let allowance = Allowance::for_file_of(file.len());
    allowance.admit(&index).map_err(|cause| SourceError::new(path, cause))?;
    if let Some(name) = index.duplicate() {
        return Err(SourceError::new(path, Cause::DuplicateEntry(name.into())));
    }
    if index.ids().any(|id| index.name(id) == BASE_MANIFEST) {
        show_resources_of_modules(&mut index);
    }
    let jar = Jar {
        file: file.into(),
        allowance,
        manifest: None,
        signing: None,
        misplaced_classes: Vec::new(),
    };
    Ok((jar, index.finish()))
}

/// What a module has below `root` is at the top of its APK.
fn show_resources_of_modules(index: &mut Index) {
    for id in index.ids() {
        let stored = index.stored_name(id);
        if let Some(slash) = memchr::memchr(b'/', stored)
            && let Some(resource) = stored[slash..].strip_prefix(b"/root/")
        {
            index.hide_prefix(id, stored.len() - resource.len());
        }
    }
    index.keep_winners(|stored| stored.starts_with(b"base/"));
}
