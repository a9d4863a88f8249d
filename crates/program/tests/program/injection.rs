//! Plug-ins and patches, which work alike on a JVM and on Android.

use std::ptr;

use parentage_program::EntryOrigin::{Named, Patch, Plugin};

use crate::{Workspace, origins};

fn workspaces() -> [Workspace; 2] {
    let names = ["app", "fix1", "fix2", "shop"];
    [Workspace::with_jars(&names), Workspace::with_apks(&names)]
}

#[test]
fn patches_go_before_the_app_and_plugins_after() {
    for dir in workspaces() {
        let args = ["--plugin=~/shop", "~/app", "--patch=~/fix1", "--patch=~/fix2"];
        assert_eq!(dir.class_path(&args), ["fix1", "fix2", "app", "shop"]);
        assert_eq!(origins(&dir.open(&args)), [Patch, Patch, Named, Plugin]);
    }
}

#[test]
fn the_unpatched_program_shares_what_is_open() {
    for dir in workspaces() {
        let patched = dir.open(&["~/app", "--patch=~/fix1", "--plugin=~/shop"]);
        let before = patched.without_patches().unwrap();
        let loader = before.loader(patched.application);
        assert_eq!(dir.path_of(&before, loader), ["app", "shop"]);
        let shop = loader.path.last().unwrap().source;
        assert!(ptr::eq(before.source(shop), patched.source(shop)));
        assert!(
            before
                .dex_files(shop)
                .iter()
                .map(ptr::from_ref)
                .eq(patched.dex_files(shop).iter().map(ptr::from_ref))
        );
        assert!(before.without_patches().is_none());
    }
}

#[test]
fn a_patch_needs_an_app_other_than_itself() {
    for dir in workspaces() {
        assert_eq!(
            dir.error(&["~/app", "--patch=~/./app"]),
            "~/app is both a patch and on the path that it patches"
        );
        assert_eq!(
            dir.error(&["--patch=~/fix1"]),
            "~/fix1 is a patch, but there is no app to patch; name the app too"
        );
    }
}
