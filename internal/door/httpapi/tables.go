package httpapi

import (
	"context"

	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/nest/tables"
)

type tableList struct {
	Tables []tables.Table `json:"tables"`
}

func listTables(ctx context.Context, view *house.View, in *atDocument) (tableList, error) {
	found, err := view.Tables.Tables(ctx, in.Nest, in.Path)
	return tableList{found}, err
}

type queryBody struct {
	SQL string `json:"sql" doc:"One SQLite SELECT."`
}

func queryTables(ctx context.Context, view *house.View, in *toNest[queryBody]) (tables.Result, error) {
	return view.Tables.Query(ctx, in.Nest, in.Body.SQL)
}
