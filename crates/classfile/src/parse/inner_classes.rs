//! The `InnerClasses` attribute (JVMS 4.7.6).

use hashbrown::HashMap;
use parentage_base::name;

use super::attributes::Header;
use super::{Checked, Parser, ensure, flags};
use crate::reader::Table;
use crate::{Fault, IndexRole, Tag};

impl Parser<'_> {
    pub(super) fn inner_classes(&mut self, header: Header) -> Checked {
        let table = self.reader.table()?;
        for [inner, outer, simple_name, flags] in table.rows() {
            self.expect(inner, Tag::Class, IndexRole::InnerClass)?;
            if outer != 0 {
                let outer = self.class_name(outer, IndexRole::OuterClass)?;
                ensure!(!name::is_array(outer), Fault::OuterClassIsArray);
            }
            self.expect_optional(simple_name, Tag::Utf8, IndexRole::InnerName)?;
            ensure!(inner != outer || !self.strict, Fault::OwnOuterClass);
            self.class_flags(flags, flags::OF_INNER_CLASS)?;
        }
        if self.version() < 49 {
            return Ok(());
        }
        if self.first_repeated(table.rows().map(|[inner, ..]| inner)).is_some() {
            ensure!(!self.has_fatal_duplicate(table), Fault::DuplicateInnerClass);
        }
        header.expect_length(2 + 8 * table.len())
    }

    /// HotSpot takes the rows in order. At the first that is nested in a circle, or whose class
    /// has a later row, it drops the attribute and looks no further. It refuses the class only if
    /// that row and the next for the same class are equal.
    #[cold]
    fn has_fatal_duplicate(&self, table: Table<'_, 4>) -> bool {
        let rows: Vec<_> = table.rows().collect();
        let mut later_rows = HashMap::new();
        let repeats = rows.iter().enumerate().rev();
        let repeats = repeats.filter_map(|(at, row)| Some((at, later_rows.insert(row[0], *row)?)));
        let Some((at, later)) = repeats.min() else { return false };
        let kept = |[inner, outer, name, flags]: [u16; 4]| {
            (inner, outer, name, self.class_flags(flags, flags::OF_INNER_CLASS))
        };
        kept(rows[at]) == kept(later) && !self.nests_in_circle(&rows[..=at], &rows)
    }

    /// Whether following outer classes from any of `starts` never ends.
    fn nests_in_circle(&self, starts: &[[u16; 4]], rows: &[[u16; 4]]) -> bool {
        let name = |index| self.class.pool.class_name(index);
        // In reverse, so that the first row for a name wins.
        let outers: HashMap<_, _> =
            rows.iter().rev().map(|row| (name(row[0]), name(row[1]))).collect();
        let mut reached_from = HashMap::new();
        starts.iter().enumerate().any(|(start, row)| {
            std::iter::successors(name(row[1]), |&class| *outers.get(&Some(class))?)
                .find_map(|class| reached_from.insert(class, start))
                .is_some_and(|earlier| earlier == start)
        })
    }
}
