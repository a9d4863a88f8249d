//! Classes from dex. They share the runtime with those from class files, and follow ART's rules.

mod define;
mod files;
mod resolve;
mod view;

use std::sync::{Arc, OnceLock};

use parentage_dex::{ClassDef, ClassIndex, DexFile, EncodedMethod};
use parentage_ir::Trust;
use parentage_link::Profile;

pub(crate) use files::{DexFiles, OpenDex};

use crate::class::OwnedFile;
use crate::prelude::*;

/// The newest ART, whose verifier checks every instruction that can run.
pub(crate) fn profile() -> Profile {
    const API: u16 = 35;
    Profile::art(API, API)
}

/// Where a class came from, if that is a dex file.
pub(crate) struct DexClass {
    pub open: Arc<OpenDex>,
    index: ClassIndex,
    /// Settled by the first verification to succeed.
    pub trust: OnceLock<Trust>,
    methods: OnceLock<Box<[EncodedMethod<'static>]>>,
    view: OnceLock<Option<OwnedFile>>,
}

impl DexClass {
    pub(crate) fn file(&self) -> &DexFile {
        &self.open.file
    }

    pub(crate) fn definition(&self) -> ClassDef<'_> {
        self.file().class(self.index).expect("the index is one of the file's")
    }

    /// Of a method that is listed twice, only the first has been verified.
    pub(crate) fn method(&'static self, index: u32) -> EncodedMethod<'static> {
        let methods = self.methods.get_or_init(|| self.definition().methods().collect());
        let earlier = methods[..=index as usize].iter().rev();
        *earlier
            .take_while(|it| it.index == methods[index as usize].index)
            .last()
            .expect("it is itself")
    }

    /// A class file with no code, that holds what reflection asks about.
    pub(crate) fn view(&self) -> Option<&OwnedFile> {
        self.view.get_or_init(|| view::build(self.definition())).as_ref()
    }
}

impl Class {
    pub(crate) fn dex(self) -> Option<&'static DexClass> {
        self.data().dex.as_deref()
    }

    /// A class follows the rules of the format that it came from.
    pub(crate) fn profile(self) -> Profile {
        if self.dex.is_some() { profile() } else { vm().profile }
    }
}
