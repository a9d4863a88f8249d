use parentage_source::{ServiceFileError, service_providers};

#[test]
fn comments_blanks_and_repeats_are_dropped() {
    let file = "# header\r\n\r\n  p.A\t# first\rp.É$B\np.A\np.C";
    assert_eq!(service_providers(file.as_bytes()).unwrap(), ["p.A", "p.É$B", "p.C"]);
}

#[test]
fn one_bad_line_fails_the_file() {
    let error = service_providers(b"p.A\r\np.B p.C\n").unwrap_err();
    assert_eq!(error.to_string(), "line 2: Illegal configuration-file syntax");
    for name in ["p/A", "1p.A", "key=value", "\u{FEFF}p.A"] {
        let expected = ServiceFileError::ProviderName { line: 1, name: name.into() };
        assert_eq!(service_providers(name.as_bytes()), Err(expected));
    }
}
