//! A small `lib/modules` with every kind of compression. The fuzz targets use this too.

/// A constant pool of `java/lang`, `(Ljava/lang/Object;)V`, a long and `x`, then two more bytes.
pub(crate) const CLASS: &[u8] = b"\xCA\xFE\xBA\xBE\0\0\0\x3D\0\x06\x01\0\x09java/lang\
    \x01\0\x15(Ljava/lang/Object;)V\x0512345678\x01\0\x01x..";

#[derive(Default)]
struct ImageBuilder {
    offsets: Vec<u8>,
    locations: Vec<u8>,
    strings: Vec<u8>,
    resources: Vec<u8>,
}

impl ImageBuilder {
    fn string(&mut self, text: &str) -> u8 {
        let text = [text.as_bytes(), &[0]].concat();
        let offset = memchr::memmem::find(&self.strings, &text).unwrap_or(self.strings.len());
        if offset == self.strings.len() {
            self.strings.extend(text);
        }
        offset.try_into().unwrap()
    }

    /// The name is module, parent, base and extension.
    fn add(&mut self, name: [&str; 4], stored: &[u8], size: Option<usize>) {
        let name = name.map(|part| usize::from(self.string(part)));
        let sizes = size.map_or([0, stored.len()], |size| [stored.len(), size]);
        self.offsets.extend((self.locations.len() as u32).to_le_bytes());
        for (kind, value) in (1..).zip([&name[..], &[self.resources.len()], &sizes].concat()) {
            self.locations.extend([kind << 3 | 1, (value >> 8) as u8, value as u8]);
        }
        self.locations.push(0);
        self.resources.extend(stored);
    }

    fn layer(&mut self, plugin: &str, data: &[u8], size: usize) -> Vec<u8> {
        let sizes = [data.len() as u64, size as u64].map(u64::to_le_bytes).concat();
        let plugin = [self.string(plugin), 0, 0, 0];
        [&0xCAFE_FAFA_u32.to_le_bytes()[..], &sizes, &plugin, &[0xFF; 5], data].concat()
    }

    fn zipped(&mut self, data: &[u8]) -> Vec<u8> {
        let mut zipped = vec![0; 1000];
        let len = libdeflater::Compressor::default().zlib_compress(data, &mut zipped).unwrap();
        self.layer("zip", &zipped[..len], data.len())
    }

    fn with_shared_strings(&mut self) -> Vec<u8> {
        let [package, outline, class] = ["java/lang", "(L;)V", "Object"].map(|it| self.string(it));
        let shared = [23, 0, 0, 0, package, 25, 0xC0, outline, 0xA4, 0xC0, package, 0xC0, class];
        let data = [&CLASS[..10], &shared, b"\x0512345678\x01\0\x01x.."].concat();
        self.layer("compact-cp", &data, CLASS.len())
    }

    fn finish(self) -> Vec<u8> {
        let count = self.offsets.len() / 4;
        let header =
            [0xCAFE_DADA, 1 << 16, 0, count, count, self.locations.len(), self.strings.len()];
        let header = header.map(|word| (word as u32).to_le_bytes()).concat();
        let hash = vec![0; count * 4];
        [header, hash, self.offsets, self.locations, self.strings, self.resources].concat()
    }
}

pub(crate) fn sample() -> Vec<u8> {
    let mut image = ImageBuilder::default();
    image.add(["m.z", "", "NOTICE", ""], b"text", None);
    image.add(["packages", "", "p", ""], b"", None);
    image.add(["m.a", "", "module-info", "class"], b"", None);
    image.add(["m.a", "p", "Plain", "class"], CLASS, None);
    let shared = image.with_shared_strings();
    let (zipped, both) = (image.zipped(CLASS), image.zipped(&shared));
    for (base, stored) in [("Zipped", zipped), ("Shared", shared), ("Both", both)] {
        image.add(["m.a", "p", base, "class"], &stored, Some(CLASS.len()));
    }
    image.finish()
}
