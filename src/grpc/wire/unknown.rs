//! Finding a field that this release does not know. prost would skip it, and a client that is newer than its replica
//! would get another game or move than it asked for.

use std::sync::LazyLock;

use prost::{
    Message,
    encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field},
};
use prost_types::{DescriptorProto, FileDescriptorSet, field_descriptor_proto::Label};

use super::status::Invalid;

/// The proto files, compiled.
pub const DESCRIPTOR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptor.bin"));

/// The fields of a message, and of every message within it.
pub struct Shape(Vec<Field>);

struct Field {
    number: u32,
    name: String,
    is_repeated: bool,
    /// If it is a message.
    shape: Option<Shape>,
}

pub(super) static FILES: LazyLock<FileDescriptorSet> =
    LazyLock::new(|| FileDescriptorSet::decode(DESCRIPTOR).expect("the build's own descriptors"));

/// The message with a full name such as `.croupier.v1.Player`.
fn described(name: &str) -> Option<&'static DescriptorProto> {
    FILES.file.iter().find_map(|file| {
        let mut names = name.strip_prefix(&format!(".{}.", file.package()))?.split('.');
        let among = |messages: &'static [DescriptorProto], name| messages.iter().find(|each| each.name() == name);
        let outermost = among(&file.message_type, names.next()?)?;
        names.try_fold(outermost, |outer, name| among(&outer.nested_type, name))
    })
}

impl Shape {
    /// Of the request with this name.
    pub fn of(request: &str) -> Self {
        Self::new(described(&format!(".croupier.v1.{request}")).expect("a message of the API"))
    }

    fn new(message: &DescriptorProto) -> Self {
        let fields = message.field.iter().map(|field| Field {
            number: field.number().unsigned_abs(),
            name: field.name().into(),
            is_repeated: field.label() == Label::Repeated,
            // A `Struct` can hold itself, so it has no finite shape. Its keys are checked as it is parsed.
            shape: described(field.type_name()).filter(|message| message.name() != "Struct").map(Self::new),
        });
        Self(fields.collect())
    }

    /// For bytes that have been decoded as this message.
    pub fn check(&self, bytes: &[u8]) -> Result<(), Invalid> {
        for (nth, (number, contents)) in fields(bytes).enumerate() {
            let Some(field) = self.0.iter().find(|field| field.number == number) else {
                let problem =
                    "is a field number that this release does not know; leave it out, or call a newer replica";
                return Err(Invalid::field(number.to_string(), problem));
            };
            let within = |invalid: Invalid| {
                let index = fields(bytes).take(nth).filter(|&(earlier, _)| earlier == number).count();
                invalid.within(if field.is_repeated { format!("{}[{index}]", field.name) } else { field.name.clone() })
            };
            field.shape.as_ref().map_or(Ok(()), |shape| shape.check(contents).map_err(within))?;
        }
        Ok(())
    }
}

/// Each field's number, with its contents if it has a length. They stop where the bytes make no sense.
fn fields(mut bytes: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    std::iter::from_fn(move || {
        if bytes.is_empty() {
            return None;
        }
        let (number, wire_type) = decode_key(&mut bytes).ok()?;
        if wire_type != WireType::LengthDelimited {
            skip_field(wire_type, number, &mut bytes, DecodeContext::default()).ok()?;
            return Some((number, &[][..]));
        }
        let length = usize::try_from(decode_varint(&mut bytes).ok()?).ok()?;
        Some((number, bytes.split_off(..length)?))
    })
}
