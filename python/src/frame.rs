//! A DataFrame for Python, through Arrow's C stream interface: without a copy, and for any version of polars.

use polars_arrow::array::{Array, StructArray};
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_arrow::ffi::export_iterator;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use starbalance::polars::prelude::{CompatLevel, DataFrame, SchemaExt};

#[pyclass(frozen, module = "starbalance._native")]
pub struct Frame(pub DataFrame);

#[pymethods]
impl Frame {
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The interface lets a producer pass over the wish for other types.
        drop(requested_schema);
        let level = CompatLevel::newest();
        let row =
            ArrowDataType::Struct(self.0.schema().to_arrow(level).into_iter_values().collect());
        let chunks = self.0.iter_chunks(level, false).map(|chunk| {
            let rows = StructArray::new(row.clone(), chunk.len(), chunk.into_arrays(), None);
            Ok(Box::new(rows) as Box<dyn Array>)
        });
        let chunks = Box::new(chunks.collect::<Vec<_>>().into_iter());
        let stream = export_iterator(chunks, Field::new("".into(), row, false));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}
