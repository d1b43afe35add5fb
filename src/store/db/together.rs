//! Several queries in one statement, which is one trip to the database and one moment of it.

use anyhow::Result;

use super::row::{FromRow, Output, Row};
use super::sql::{Sql, sql};
use super::value::Value;
use crate::store::Store;

/// The first column of each query's share of a row. It is NULL unless the row is that query's.
const MARK: &str = "is_in_part";

impl Store {
    /// The rows of each query, in no order.
    pub(in crate::store) async fn read_together<const N: usize>(
        &self,
        queries: [Sql; N],
    ) -> Result<[Output; N]> {
        let numbers: Vec<String> = (0..N).map(|part| format!("({part})")).collect();
        let numbers = numbers.join(", ");
        let mut statement = sql!(format!("WITH parts (part) AS (VALUES {numbers})"));
        let mut joins = String::new();
        for (part, query) in queries.into_iter().enumerate() {
            let marked = sql!(format!("SELECT 1 AS {MARK}, own.*"))
                .nest(" FROM ", query)
                .then(" AS own");
            statement = statement.nest(&format!(", part_{part} AS MATERIALIZED "), marked);
            joins += &format!(" LEFT JOIN part_{part} ON parts.part = {part}");
        }
        let statement = statement.then(" SELECT * FROM parts").then(&joins);

        let mut outputs = std::array::from_fn(|_| Output::default());
        let shares: Vec<Share> = self.read(statement).await?;
        for share in shares.into_iter().filter(|share| share.has_row) {
            if let Some(output) = outputs.get_mut(share.part) {
                output.columns = share.columns;
                output.rows.push(share.values);
            }
        }
        Ok(outputs)
    }
}

/// Of a joined row, the columns of the query that it is for.
struct Share {
    part: usize,
    /// A query with no rows still leaves one joined row.
    has_row: bool,
    columns: Vec<String>,
    values: Vec<Value>,
}

impl FromRow for Share {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let part = usize::try_from(row.take::<i64>("part")?)?;
        let mut cells = row.into_cells();
        let mark = cells
            .by_ref()
            .filter(|(column, _)| *column == MARK)
            .nth(part);
        let own = cells.take_while(|(column, _)| *column != MARK);
        let (columns, values) = own.map(|(column, value)| (column.clone(), value)).unzip();
        Ok(Self {
            part,
            has_row: matches!(mark, Some((_, Value::Integer(Some(_))))),
            columns,
            values,
        })
    }
}
