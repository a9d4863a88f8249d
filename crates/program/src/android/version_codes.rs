//! The API level of a platform's classes, by the newest of their `Build.VERSION_CODES`.

use parentage_base::JdkRelease;
use parentage_classfile::{ClassFile, Constant, ParseOptions};
use parentage_dex::{ClassDef, EncodedValue};
use parentage_source::{Reader, Source};

use super::files::Files;
use super::level::HIGHEST_PLAUSIBLE_API;
use crate::SourceId;

const VERSION_CODES: &str = "android/os/Build$VERSION_CODES";

/// The constants from API 1 on. Stubs may lack the values, and a platform has the name of the
/// next release before it is that release, with the value 10000.
const NAMES: &str = "BASE BASE_1_1 CUPCAKE DONUT ECLAIR ECLAIR_0_1 ECLAIR_MR1 FROYO GINGERBREAD \
    GINGERBREAD_MR1 HONEYCOMB HONEYCOMB_MR1 HONEYCOMB_MR2 ICE_CREAM_SANDWICH \
    ICE_CREAM_SANDWICH_MR1 JELLY_BEAN JELLY_BEAN_MR1 JELLY_BEAN_MR2 KITKAT KITKAT_WATCH LOLLIPOP \
    LOLLIPOP_MR1 M N N_MR1 O O_MR1 P Q R S S_V2 TIRAMISU UPSIDE_DOWN_CAKE VANILLA_ICE_CREAM BAKLAVA";

/// `None` unless the source has the class.
pub(super) fn newest_in(files: &Files, id: SourceId) -> Option<u16> {
    match files.code(id).class(VERSION_CODES.as_bytes()) {
        Some(class) => newest_in_dex(class),
        None => newest_in_jar(files.source(id)),
    }
}

fn newest_in_dex(class: ClassDef<'_>) -> Option<u16> {
    let mut values = class.static_values();
    let levels = class.fields().filter_map(|field| {
        let value = if let Some(EncodedValue::Int(value)) = values.next() { value } else { 0 };
        level(class.dex().field(field.index)?.name, value)
    });
    levels.max()
}

fn newest_in_jar(jar: &Source) -> Option<u16> {
    let entry = jar.find(format!("{VERSION_CODES}.class").as_bytes())?;
    let bytes = jar.read(entry, &mut Reader::default()).ok()?;
    let class = ClassFile::parse(&bytes, ParseOptions::new(JdkRelease::NEWEST)).ok()?;
    let levels = class.fields().iter().filter_map(|field| {
        let constant = field.constant_value.and_then(|index| class.pool().get(index));
        level(field.name, if let Some(Constant::Integer(value)) = constant { value } else { 0 })
    });
    levels.max()
}

/// The level that a constant stands for. Its value is 0 if the class gives none.
fn level(name: &[u8], value: i32) -> Option<u16> {
    if value == 0 {
        let mut known = (1..).zip(NAMES.split(' '));
        return known.find_map(|(level, known)| (known.as_bytes() == name).then_some(level));
    }
    u16::try_from(value).ok().filter(|&level| level <= HIGHEST_PLAUSIBLE_API)
}
