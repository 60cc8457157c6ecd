//! A game's entries, encoded end to end: some nine bytes a move.

use super::Entry;

/// Pages are filled and never moved. One buffer that doubled would waste half of itself, and leave
/// each of its earlier sizes behind in the allocator.
const PAGE: usize = 512;

#[derive(Debug, Default)]
pub(super) struct History {
    pages: Vec<Vec<u8>>,
}

/// A place between two entries. It stays good as the history grows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    page: usize,
    offset: usize,
}

impl History {
    /// Returns how many bytes it had to allocate.
    pub fn push(&mut self, entry: &Entry) -> usize {
        let mut small = [0; 64];
        match postcard::to_slice(entry, &mut small) {
            Ok(bytes) => self.append(bytes),
            Err(_) => self.append(&postcard::to_stdvec(entry).expect("a Vec takes any bytes")),
        }
    }

    fn append(&mut self, bytes: &[u8]) -> usize {
        if let Some(page) = self.pages.last_mut().filter(|page| page.len() + bytes.len() <= page.capacity()) {
            page.extend_from_slice(bytes);
            return 0;
        }
        let size = bytes.len().max(PAGE);
        let mut page = Vec::with_capacity(size);
        page.extend_from_slice(bytes);
        self.pages.push(page);
        size
    }

    pub fn end(&self) -> Mark {
        Mark { page: self.pages.len().saturating_sub(1), offset: self.pages.last().map_or(0, Vec::len) }
    }

    /// The entry at `mark`, which then moves past it.
    pub fn read(&self, mark: &mut Mark) -> Option<Entry> {
        let turned = Mark { page: mark.page + 1, offset: 0 };
        let Mark { page, offset } = if mark.offset < self.pages.get(mark.page)?.len() { *mark } else { turned };
        let bytes = self.pages.get(page)?;
        let (entry, rest) = postcard::take_from_bytes(&bytes[offset..]).ok()?;
        *mark = Mark { page, offset: bytes.len() - rest.len() };
        Some(entry)
    }
}
