use parentage_program::{Mapping, ProgramError};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::{Workspace, seeded};

const SHOP: &str = r#"# compiler: R8
# {"id":"com.android.tools.r8.mapping","version":"2.2"}
shop.Money -> b.La:
    long cents -> a

shop.Cart -> a.b:
# {"id":"sourceFile","fileName":"Cart.kt"}
    shop.Money[] prices -> a
    int shop.Merged.count -> b
    1:3:void add(shop.Money,int):20:22 -> a
    4:5:long shop.Money.cents():7:8 -> a
    4:5:void check():31 -> a
    4:5:void add(shop.Money,int):23 -> a
    6:9:void add(shop.Money,int):25:25 -> a
    10:12:shop.Money total():40:42 -> a
    1:1:boolean drop(java.lang.String,int):50:50 -> b
      # {"id":"com.android.tools.r8.residualsignature","signature":"(I)V"}
    void clear() -> c
    60:62:void first() -> d
    60:62:void second(int) -> d
    void stub():70:70 -> e
shop.Kept -> shop.Kept:
"#;

fn read(text: &str) -> Result<Mapping, ProgramError> {
    let dir = Workspace::new();
    dir.file("mapping.txt", text);
    Mapping::read(&dir.root.join("mapping.txt"))
}

/// As R8 writes it, and as an editor on Windows saves it.
fn mappings() -> [Mapping; 2] {
    [SHOP, &format!("\u{FEFF}{}", SHOP.replace('\n', " \r\n"))].map(|text| read(text).unwrap())
}

#[test]
fn classes_map_both_ways() {
    for mapping in mappings() {
        for (original, obfuscated) in [("shop.Cart", "a.b"), ("shop.Kept", "shop.Kept")] {
            assert_eq!(mapping.class(obfuscated), Some(original));
            assert_eq!(mapping.obfuscated_class(original), Some(obfuscated));
        }
        assert_eq!((mapping.class("shop.Cart"), mapping.obfuscated_class("a.b")), (None, None));
        assert_eq!(
            mapping.descriptor("(I[Lb/La;JLx/L;)La/b;"),
            "(I[Lshop/Money;JLx/L;)Lshop/Cart;"
        );
        assert_eq!(mapping.source_file("a.b"), Some("Cart.kt"));
        assert_eq!(mapping.source_file("b.La"), None);
    }
}

#[test]
fn members_go_by_name_and_descriptor() {
    for mapping in mappings() {
        for (name, descriptor, original) in [
            ("a", "[Lb/La;", Some("prices")),
            ("b", "I", Some("count")),
            ("a", "(Lb/La;I)V", Some("add")),
            ("a", "()Lb/La;", Some("total")),
            ("b", "(I)V", Some("drop")),
            ("c", "()V", Some("clear")),
            ("d", "()V", Some("first")),
            ("d", "(I)V", Some("second")),
            // These two were inlined, and are members no more.
            ("a", "()J", None),
            ("a", "()V", None),
            ("a", "J", None),
        ] {
            assert_eq!(mapping.member("a.b", name, descriptor), original, "{name} {descriptor}");
        }
    }
}

#[test]
fn an_older_r8s_members_go_by_name_where_that_is_enough() {
    let (older, newer) = (read(&SHOP.replace("2.2", "2.0")).unwrap(), read(SHOP).unwrap());
    assert_eq!(older.member("a.b", "c", "(J)V"), Some("clear"));
    assert_eq!(older.member("a.b", "d", "(J)V"), None);
    assert_eq!(newer.member("a.b", "c", "(J)V"), None);
}

#[test]
fn lines_are_those_of_the_outermost_method() {
    for mapping in mappings() {
        let lines = [2, 5, 8, 12, 13].map(|line| mapping.line("a.b", "a", line));
        assert_eq!(lines, [Some(21), Some(23), Some(25), Some(42), None]);
        let lines = ["c", "d", "e", "f"].map(|method| mapping.line("a.b", method, 61));
        assert_eq!(lines, [Some(61), Some(61), Some(70), None]);
    }
}

#[test]
fn the_first_wrong_line_is_refused_with_its_cause() {
    let dir = Workspace::with_apks(&["app.apk"]);
    let args = ["~/app.apk", "--mapping=~/mapping.txt"];
    for (right, wrong, expected) in [
        ("a.b:", "a.b", "6: expected a class"),
        (" -> a\n", " => a\n", "4: expected a member"),
        ("1:3:", "1:x:", "10: expected a member"),
        ("shop.Money -> b.La:", "", "4: a member comes before any class"),
    ] {
        dir.file("mapping.txt", SHOP.replace(right, wrong));
        let error = dir.error(&args);
        assert!(error.starts_with(&format!("~/mapping.txt:{expected}")), "{error}");
    }
    dir.file("mapping.txt", SHOP);
    assert_eq!(dir.open(&args).mapping.unwrap().class("a.b"), Some("shop.Cart"));
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_damaged_mapping_answers_or_names_a_line(
        edits in vec((
            any::<Index>(),
            0..4usize,
            select(&["", " ", "\n", "\r", ":", "#", "(", "é", " -> ", "[]", "0", "18446744073709551615"][..]),
        ), 1..4),
    ) {
        let mut text: Vec<char> = SHOP.chars().collect();
        for (at, len, piece) in edits {
            let at = at.index(text.len());
            text.splice(at..text.len().min(at + len), piece.chars());
        }
        let text = String::from_iter(text);
        match read(&text) {
            Ok(mapping) => {
                let (class, file) = (mapping.class("a.b"), mapping.source_file("a.b"));
                let member = mapping.member("a.b", "a", "(Lb/La;I)V");
                prop_assert!([class, file, member].into_iter().flatten().all(|it| text.contains(it)));
                let has_line = (0..14).any(|line| mapping.line("a.b", "a", line).is_some());
                prop_assert!(class.is_some() || !has_line);
            }
            Err(ProgramError::Mapping { line, .. }) => prop_assert!(line <= text.lines().count()),
            Err(error) => prop_assert!(false, "{error}"),
        }
    }
}
