"""What `perfmine profile` gives, from a general tool: table_peer.py duckdb LONG.csv, or polars MATRIX.csv."""
import sys


def with_duckdb(path: str) -> None:
    import duckdb

    query = """SELECT event, avg(exclusive) AS mean, min(exclusive), max(exclusive), stddev_pop(exclusive), avg(calls)
               FROM read_csv(?) GROUP BY event ORDER BY mean DESC"""
    print(duckdb.execute(query, [path]).fetchall())


def with_polars(path: str) -> None:
    import polars

    table = polars.read_csv(path).drop("rank")
    print(polars.concat([table.mean(), table.min(), table.max(), table.std(ddof=0)]))


if __name__ == "__main__":
    {"duckdb": with_duckdb, "polars": with_polars}[sys.argv[1]](sys.argv[2])
