//! Arrow's C stream: frames out, and anyone's data frame in.

use std::ffi::CStr;
use std::fmt::Write;
use std::io::{self, Read};
use std::sync::Arc;
use std::thread::ThreadId;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::types::{Float16Type, Float32Type, Float64Type};
use arrow_array::{Array, Int32Array, RecordBatch, RecordBatchReader, downcast_integer_array};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::call::{Call, Running};
use crate::errors::{Failure, Result, invalid};
use crate::manners::raise_later;

const STREAM: &CStr = c"arrow_array_stream";

pub fn export(
    py: Python<'_>,
    frame: chomptab::Frame,
    call: Py<Call>,
) -> PyResult<Bound<'_, PyCapsule>> {
    let field = |name| Field::new(name, DataType::Int32, false);
    let schema = Arc::new(Schema::new(frame.columns().into_iter().map(field).collect::<Vec<_>>()));
    let home = std::thread::current().id();
    let stream = Stream { batches: Batches::new(frame, call), schema, home, failure: None };
    PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(stream)), STREAM)
}

/// One reading of a frame.
pub struct Batches {
    frame: chomptab::Frame,
    call: Py<Call>,
    /// Nothing is solved for a reader that wants only the schema.
    running: Option<Running<Vec<Vec<i32>>>>,
}

impl Batches {
    pub fn new(frame: chomptab::Frame, call: Py<Call>) -> Self {
        Self { frame, call, running: None }
    }

    /// The next columns. A thread that is not Python's must not wait for the interpreter.
    pub fn next(&mut self, is_pythons: bool) -> Result<Option<Vec<Vec<i32>>>> {
        let call = self.call.get();
        let running = match &mut self.running {
            Some(running) => running,
            none => {
                let frame = self.frame.clone();
                none.insert(call.start(move |options, send| Ok(frame.each_batch(options, send)?))?)
            }
        };
        if running.is_inherited() {
            return Err(invalid("this stream was begun before a fork; read its rows afresh"));
        }
        if !is_pythons {
            return running.wait();
        }
        Python::attach(|py| {
            let next = running.next(py, call);
            if !matches!(next, Ok(Some(_))) {
                running.end(py);
            }
            next
        })
    }
}

struct Stream {
    batches: Batches,
    schema: SchemaRef,
    /// The thread that asked. Any other is the reader's own.
    home: ThreadId,
    /// A stream that has failed must go on failing, or its reader would see a clean end.
    failure: Option<String>,
}

impl Iterator for Stream {
    type Item = std::result::Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failure.is_none() {
            self.failure = match self.batches.next(std::thread::current().id() == self.home) {
                Ok(columns) => {
                    let arrays = columns?.into_iter().map(|x| Arc::new(Int32Array::from(x)) as _);
                    return Some(RecordBatch::try_new(self.schema.clone(), arrays.collect()));
                }
                Err(Failure::Library(error)) => Some(error.to_string()),
                // A stream can only report text, so a signal handler's exception follows later.
                Err(Failure::Python(error)) => {
                    if std::thread::current().id() == self.home {
                        _ = Python::attach(|py| raise_later(py, error));
                    }
                    Some("interrupted".into())
                }
            };
        }
        self.failure.clone().map(|why| Err(ArrowError::ExternalError(why.into())))
    }
}

impl RecordBatchReader for Stream {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}

/// A data frame as CSV, for the library's one reader of lists.
pub struct Csv {
    batches: RecordBatchStreamReader,
    text: io::Cursor<String>,
}

impl Csv {
    #[allow(unsafe_code)]
    pub fn import(capsule: &Bound<'_, PyCapsule>) -> Result<Self> {
        let stream = capsule.pointer_checked(Some(STREAM))?.cast().as_ptr();
        // SAFETY: by Arrow's protocol a capsule of this name holds a stream, which may be moved out.
        let batches = unsafe { RecordBatchStreamReader::from_raw(stream) };
        let batches = batches.map_err(|error| invalid(error.to_string()))?;
        let names: Vec<_> =
            batches.schema().fields().iter().map(|field| quoted(field.name())).collect();
        Ok(Self { batches, text: io::Cursor::new(names.join(",") + "\n") })
    }
}

impl Read for Csv {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.position() as usize == self.text.get_ref().len() {
            let Some(batch) = self.batches.next() else { break };
            let batch = batch.map_err(io::Error::other)?;
            let mut text = String::new();
            for row in 0..batch.num_rows() {
                for column in batch.columns() {
                    write_cell(column, row, &mut text);
                    text.push(',');
                }
                text.pop();
                text.push('\n');
            }
            self.text = io::Cursor::new(text);
        }
        self.text.read(buffer)
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " "))
}

/// A cell of any other type is written as that type, which is refused if the column is needed.
fn write_cell(column: &dyn Array, row: usize, text: &mut String) {
    if column.is_null(row) {
        return;
    }
    let mut write_list = |lengths: &dyn Array| {
        text.push_str("\"[");
        for index in 0..lengths.len() {
            write_cell(lengths, index, text);
            text.push(',');
        }
        text.write_str("]\"")
    };
    _ = downcast_integer_array!(
        column => write!(text, "{}", column.value(row)),
        // A narrow float prints as the shortest digits that round to it, which may be another number.
        DataType::Float16 => write!(text, "{}", f64::from(column.as_primitive::<Float16Type>().value(row))),
        DataType::Float32 => write!(text, "{}", f64::from(column.as_primitive::<Float32Type>().value(row))),
        DataType::Float64 => write!(text, "{}", column.as_primitive::<Float64Type>().value(row)),
        DataType::Boolean => write!(text, "{}", column.as_boolean().value(row)),
        DataType::Utf8 => text.write_str(&quoted(column.as_string::<i32>().value(row))),
        DataType::LargeUtf8 => text.write_str(&quoted(column.as_string::<i64>().value(row))),
        DataType::Utf8View => text.write_str(&quoted(column.as_string_view().value(row))),
        DataType::List(_) => write_list(&column.as_list::<i32>().value(row)),
        DataType::LargeList(_) => write_list(&column.as_list::<i64>().value(row)),
        DataType::FixedSizeList(..) => write_list(&column.as_fixed_size_list().value(row)),
        DataType::Dictionary(..) => {
            let dictionary = column.as_any_dictionary();
            let keys = dictionary.keys();
            let key = downcast_integer_array!(keys => keys.value(row) as usize, _ => return);
            return write_cell(dictionary.values(), key, text);
        }
        other => text.write_str(&quoted(&other.to_string())),
    );
}
