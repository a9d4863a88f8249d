//! Message digests, and the JDK's default `jdk.jar.disabledAlgorithms`.

use der::asn1::ObjectIdentifier as Oid;
use sha2::Digest as _;

/// Shorter RSA and DSA keys are disabled.
pub(super) const MIN_KEY_BITS: usize = 1024;
/// SHA-1 is disabled in signatures that have no timestamp from before this year.
pub(super) const SHA1_DISABLED_FROM: &[u8] = b"2019";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Algorithm {
    /// MD2 or MD5, which are never computed.
    Broken,
    Sha1,
    Sha224,
    Sha256,
    Sha384,
    Sha512,
}

impl Algorithm {
    /// From the first part of an attribute's name, such as `SHA-256-Digest`.
    pub(super) fn named(name: &str) -> Option<Self> {
        match &*name.to_ascii_uppercase() {
            "MD2" | "MD5" => Some(Self::Broken),
            "SHA" | "SHA1" | "SHA-1" => Some(Self::Sha1),
            "SHA224" | "SHA-224" => Some(Self::Sha224),
            "SHA256" | "SHA-256" => Some(Self::Sha256),
            "SHA384" | "SHA-384" => Some(Self::Sha384),
            "SHA512" | "SHA-512" => Some(Self::Sha512),
            _ => None,
        }
    }

    pub(super) fn identified(oid: Oid) -> Option<Self> {
        match &*oid.to_string() {
            "1.2.840.113549.2.2" | "1.2.840.113549.2.5" => Some(Self::Broken),
            "1.3.14.3.2.26" => Some(Self::Sha1),
            "2.16.840.1.101.3.4.2.4" => Some(Self::Sha224),
            "2.16.840.1.101.3.4.2.1" => Some(Self::Sha256),
            "2.16.840.1.101.3.4.2.2" => Some(Self::Sha384),
            "2.16.840.1.101.3.4.2.3" => Some(Self::Sha512),
            _ => None,
        }
    }

    pub(super) fn is_permitted(self, sha1_permitted: bool) -> bool {
        self != Self::Broken && (self != Self::Sha1 || sha1_permitted)
    }

    pub(super) fn gives(self, bytes: &[u8], expected: &[u8]) -> bool {
        match self {
            Self::Broken => false,
            Self::Sha1 => sha1::Sha1::digest(bytes)[..] == *expected,
            Self::Sha224 => sha2::Sha224::digest(bytes)[..] == *expected,
            Self::Sha256 => sha2::Sha256::digest(bytes)[..] == *expected,
            Self::Sha384 => sha2::Sha384::digest(bytes)[..] == *expected,
            Self::Sha512 => sha2::Sha512::digest(bytes)[..] == *expected,
        }
    }
}
