//! What is worked out once in order to name causes. A program with no finding pays for none of it.

use std::cell::{OnceCell, RefCell};

use hashbrown::HashMap;
use parentage_program::Program;

use super::absences::{Absence, Packages};
use super::suspects::Evidence;
use crate::libraries::Libraries;
use crate::world::ClassId;

pub(super) struct Blame<'w> {
    pub libraries: Libraries<'w>,
    pub packages: OnceCell<Packages<'w>>,
    /// The classes outside the platform, by simple name.
    pub namesakes: OnceCell<HashMap<&'w [u8], Vec<ClassId>>>,
    pub evidence: OnceCell<Evidence>,
    /// By a finding's cause, source and target, for the findings about an absent library.
    pub absences: RefCell<HashMap<[String; 3], Absence>>,
}

impl<'w> Blame<'w> {
    pub(super) fn new(program: &'w Program) -> Self {
        Self {
            libraries: Libraries::new(program),
            packages: OnceCell::new(),
            namesakes: OnceCell::new(),
            evidence: OnceCell::new(),
            absences: RefCell::default(),
        }
    }
}
