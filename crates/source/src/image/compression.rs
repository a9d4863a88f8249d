//! Undoes `jlink --compress`. Each plug-in that ran put a header before its output.

use libdeflater::Decompressor;

use super::{ByteOrder, Strings, big_endian};
use crate::Cause;
use crate::reader::within_limit;

const MAGIC: u32 = 0xCAFE_FAFA;
/// jlink has two compressors, and runs each at most once.
const MAX_LAYERS: usize = 2;

const UTF8: u8 = 1;
const SHARED_STRING: u8 = 23;
const SHARED_DESCRIPTOR: u8 = 25;

pub(super) fn expand(
    resource: &mut Vec<u8>,
    order: ByteOrder,
    strings: &Strings,
    inflater: &mut Decompressor,
) -> Result<(), Cause> {
    for _ in 0..MAX_LAYERS {
        let Some(layer) = Layer::parse(resource, order) else { break };
        let size = within_limit(layer.size)?;
        let expanded = match strings.get(layer.plugin.into()).ok_or(Cause::DamagedImage)? {
            b"zip" => inflate(layer.data, size, inflater),
            b"compact-cp" => unshare_strings(layer.data, size, strings),
            other => return Err(Cause::UnknownCompressor(other.into())),
        };
        *resource = expanded.ok_or(Cause::DamagedData)?;
    }
    Ok(())
}

struct Layer<'a> {
    size: u64,
    plugin: u32,
    data: &'a [u8],
}

impl<'a> Layer<'a> {
    fn parse(mut bytes: &'a [u8], order: ByteOrder) -> Option<Self> {
        let magic = order.u32(take(&mut bytes)?);
        let _compressed_size: [u8; 8] = take(&mut bytes)?;
        let size = order.u64(take(&mut bytes)?);
        let plugin = order.u32(take(&mut bytes)?);
        let _settings: [u8; 5] = take(&mut bytes)?;
        (magic == MAGIC).then_some(Self { size, plugin, data: bytes })
    }
}

fn inflate(data: &[u8], size: usize, inflater: &mut Decompressor) -> Option<Vec<u8>> {
    let mut inflated = vec![0; size];
    (inflater.zlib_decompress(data, &mut inflated).ok()? == size).then_some(inflated)
}

/// Rebuilds a class whose `Utf8` constants were moved to the image's strings.
fn unshare_strings(mut data: &[u8], size: usize, strings: &Strings) -> Option<Vec<u8>> {
    let mut class = Vec::with_capacity(size);
    let header: [u8; 10] = take(&mut data)?;
    class.extend(header);
    let (mut slot, slots) = (1, big_endian(0, &header[8..]));
    while slot < slots && class.len() <= size {
        let [tag] = take(&mut data)?;
        match tag {
            SHARED_STRING => push_utf8(&mut class, strings.get(number(&mut data)?)?)?,
            SHARED_DESCRIPTOR => push_utf8(&mut class, &descriptor(&mut data, strings)?)?,
            UTF8 => {
                let len = u16::from_be_bytes(take(&mut data)?);
                push_utf8(&mut class, data.split_off(..len.into())?)?;
            }
            _ => {
                let len = constant_len(tag)?;
                class.push(tag);
                class.extend(data.split_off(..len)?);
                slot += u64::from(len == 8);
            }
        }
        slot += 1;
    }
    class.extend(data);
    (class.len() == size).then_some(class)
}

/// The bytes after the tag of a constant of fixed size (JVMS 4.4).
fn constant_len(tag: u8) -> Option<usize> {
    match tag {
        7 | 8 | 16 | 19 | 20 => Some(2),
        15 => Some(3),
        3 | 4 | 9..=12 | 17 | 18 => Some(4),
        5 | 6 => Some(8),
        _ => None,
    }
}

/// A descriptor is shared without its class names: each `L` takes a package and a simple name.
fn descriptor(data: &mut &[u8], strings: &Strings) -> Option<Vec<u8>> {
    let outline = strings.get(number(data)?)?;
    let len = number(data)? as usize;
    let mut names = data.split_off(..len)?;
    let mut descriptor = Vec::new();
    for &byte in outline {
        descriptor.push(byte);
        if byte == b'L' {
            let package = strings.get(number(&mut names)?)?;
            descriptor.extend(package);
            descriptor.extend((!package.is_empty()).then_some(b'/'));
            descriptor.extend(strings.get(number(&mut names)?)?);
            u16::try_from(descriptor.len()).ok()?;
        }
    }
    Some(descriptor)
}

fn push_utf8(class: &mut Vec<u8>, text: &[u8]) -> Option<()> {
    class.push(UTF8);
    class.extend(u16::try_from(text.len()).ok()?.to_be_bytes());
    class.extend(text);
    Some(())
}

/// Four bytes, or, if the top bit is set, as many as the next two bits say.
fn number(data: &mut &[u8]) -> Option<u64> {
    let [first] = take(data)?;
    let (len, high) = if first < 0x80 { (4, first) } else { (first >> 5 & 3, first & 0x1F) };
    Some(big_endian(high.into(), data.split_off(..usize::from(len).checked_sub(1)?)?))
}

fn take<const N: usize>(data: &mut &[u8]) -> Option<[u8; N]> {
    data.split_off(..N)?.try_into().ok()
}
