//! A request's body that holds files, which are read only as it is sent.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};
use tokio::io::AsyncReadExt;

use crate::runtime::CallError;

const CHUNK_BYTES: u64 = 256 << 10;

/// A file that a call may read.
#[derive(Clone)]
pub(in crate::runtime) struct Upload {
    path: PathBuf,
    /// As the caller named it.
    given: String,
    pub(in crate::runtime) size: u64,
}

/// Bytes, with files to be put in between. A clone counts what is sent together with it.
#[derive(Clone, Default)]
pub(in crate::runtime) struct Payload {
    /// Each file, with the offset in the bytes at which it goes.
    files: Vec<(usize, Upload)>,
    pub(in crate::runtime) sent: Arc<AtomicU64>,
}

impl Upload {
    pub(super) fn open(path: PathBuf, given: &str) -> io::Result<Self> {
        let size = File::open(&path)?.metadata()?.len();
        Ok(Self { path, given: given.to_owned(), size })
    }

    /// All of the file, for where it cannot be streamed.
    pub(in crate::runtime) fn read(&self, limit: usize) -> Result<Vec<u8>, CallError> {
        let refusal = |why| CallError::user(format!("`{}` was not sent: {why}", self.given));
        if self.size > limit as u64 {
            return Err(refusal(format!("this tool takes files of at most {limit} bytes")));
        }
        let mut bytes = Vec::new();
        let read =
            File::open(&self.path).and_then(|file| file.take(self.size).read_to_end(&mut bytes));
        read.map(|_| bytes).map_err(|why| refusal(why.to_string()))
    }

    /// Exactly the size that the request has stated, or an error.
    fn chunks(self) -> BoxStream<'static, io::Result<Vec<u8>>> {
        let next = async |(mut file, left): (tokio::fs::File, u64)| {
            let mut chunk = vec![0; left.min(CHUNK_BYTES) as usize];
            file.read_exact(&mut chunk).await?;
            let left = left - chunk.len() as u64;
            Ok((!chunk.is_empty()).then_some((chunk, (file, left))))
        };
        let opened = stream::once(tokio::fs::File::open(self.path));
        opened.map_ok(move |file| stream::try_unfold((file, self.size), next)).try_flatten().boxed()
    }
}

impl Payload {
    pub(in crate::runtime) fn new(files: Vec<(usize, Upload)>) -> Self {
        Self { files, sent: Arc::default() }
    }

    /// The bytes of all the files.
    pub(in crate::runtime) fn size(&self) -> u64 {
        self.files.iter().map(|(_, file)| file.size).sum()
    }

    /// `body` with the files in it.
    pub(in crate::runtime) fn read_into(
        &self,
        body: &mut Vec<u8>,
        limit: usize,
    ) -> Result<(), CallError> {
        for (at, file) in self.files.iter().rev() {
            body.splice(at..at, file.read(limit)?);
        }
        Ok(())
    }

    /// `body` with a line in the place of each file.
    pub(in crate::runtime) fn describe_in(&self, body: &mut Vec<u8>) {
        for (at, Upload { given, size, .. }) in self.files.iter().rev() {
            body.splice(at..at, format!("[the {size} bytes of {given}]").into_bytes());
        }
    }

    /// `body` with the files in it, as a stream.
    pub(in crate::runtime) fn stream(self, mut body: Vec<u8>) -> reqwest::Body {
        let bytes = |bytes| stream::iter([Ok(bytes)]).boxed();
        let mut pieces = Vec::new();
        for (at, file) in self.files.into_iter().rev() {
            pieces.extend([bytes(body.split_off(at)), file.chunks()]);
        }
        pieces.push(bytes(body));
        let count =
            move |chunk: &Vec<u8>| _ = self.sent.fetch_add(chunk.len() as u64, Ordering::Relaxed);
        reqwest::Body::wrap_stream(
            stream::iter(pieces.into_iter().rev()).flatten().inspect_ok(count),
        )
    }
}
