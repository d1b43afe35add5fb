//! How each table travels from one store to another. Columns are read from the schema.

pub struct Table {
    pub name: &'static str,
    pub travel: Travel,
}

/// What a restore does with a table. A move copies all but `Never` as they are.
#[derive(Clone, Copy, PartialEq)]
pub enum Travel {
    /// `origins.rs` restores it.
    Origins,
    /// `leads.rs` restores it.
    Leads,
    /// Its rows come with the lead whose number is in the column `lead`.
    WithLead,
    /// `requests.rs` restores it.
    Requests,
    /// The rows whose key the store lacks, and of two rows with one key, the one that has more in this column.
    Greater(&'static str),
    /// Like `Greater` by the first of these columns, for them alone and the rows that meet a condition.
    Part {
        columns: &'static [&'static str],
        rows: &'static str,
    },
    /// The rows that meet this condition, unless the store has seen the copy before: a row that it
    /// lacks then has been dismissed.
    Once(&'static str),
    /// It is about the machine that wrote it, and a server finds it out anew.
    MoveOnly,
    /// It is about the database that holds it.
    Never,
}

const JOURNALS: Travel = Travel::Part {
    columns: &["batch"],
    rows: "batch >= 0",
};
const HISTORY: Travel = Travel::Part {
    columns: &[
        "until", "since", "count", "requests", "event", "forms", "clients", "is_over", "outcome",
    ],
    rows: "is_over = 1",
};
const SIBLINGS: Travel = Travel::Part {
    columns: &["is_sibling", "dismissed", "found_at"],
    rows: "is_sibling = 1",
};
const RESTORED_STORES: Travel = Travel::Part {
    columns: &["restored_up_to", "restored_at"],
    rows: "restored_at IS NOT NULL",
};
const RESTORED_NUMBERS: Travel = Travel::Part {
    columns: &["restored_number"],
    rows: "restored_at IS NOT NULL",
};

/// In the order in which they travel.
pub const TABLES: &[Table] = &[
    table("clients", Travel::Origins),
    table("origins", Travel::Origins),
    table("leads", Travel::Leads),
    table("bodies", Travel::WithLead),
    table("deliveries", Travel::WithLead),
    table("attempts", Travel::WithLead),
    table("confirmations", Travel::WithLead),
    table("rejected", Travel::Requests),
    table("removed_requests", Travel::Greater("at")),
    table("incidents", HISTORY),
    table("reports", Travel::Greater("sent_at")),
    table("stores", RESTORED_STORES),
    table("stores", SIBLINGS),
    table("stores", RESTORED_NUMBERS),
    table("servers", Travel::Greater("commits")),
    table("servers", JOURNALS),
    table("refusals", Travel::Once("TRUE")),
    table("missed", Travel::Once("TRUE")),
    // A condition ended with its machine, and damage stays in the damaged file.
    table(
        "problems",
        Travel::Once("is_loss = 1 AND kind <> 'store_damaged'"),
    ),
    table("destinations", Travel::MoveOnly),
    table("endings", Travel::MoveOnly),
    table("outbox", Travel::MoveOnly),
    table("probes", Travel::MoveOnly),
    table("state", Travel::Never),
    table("schema_versions", Travel::Never),
    // Last, because it shows that the store has seen the copy.
    table("uptime", Travel::Greater("until")),
];

const fn table(name: &'static str, travel: Travel) -> Table {
    Table { name, travel }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Location;
    use crate::store::Store;
    use crate::store::db::sql::sql;

    #[tokio::test]
    async fn no_table_is_forgotten() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(&Location::Sqlite(folder.path().join("leads.db"))).unwrap();
        store.open(|| ()).await.unwrap();
        let tables_with = async |column: &str| {
            let query = format!(
                "SELECT DISTINCT tables.name
                 FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
                 WHERE tables.type = 'table' AND tables.name NOT LIKE 'sqlite%' AND {column}
                 ORDER BY 1"
            );
            store.read::<String>(sql!(query)).await.unwrap()
        };
        let listed = |has: fn(Travel) -> bool| {
            let tables = TABLES.iter().filter(|table| has(table.travel));
            let mut names: Vec<String> = tables.map(|table| table.name.into()).collect();
            names.sort();
            names.dedup();
            names
        };
        assert_eq!(tables_with("TRUE").await, listed(|_| true));
        assert_eq!(
            tables_with("columns.name = 'lead'").await,
            listed(|travel| travel == Travel::WithLead)
        );
        let keyed = tables_with("columns.pk > 0").await;
        for name in listed(|travel| travel != Travel::Never) {
            assert!(keyed.contains(&name), "{name} has no key to be read by");
        }
    }
}
