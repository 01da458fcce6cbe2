package parquet

import (
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/wicklua/wick/core/work"
)

const (
	maxThriftDepth = 32
	structBytes    = 1 << 10 // more than the largest struct of the metadata takes in memory
)

// decodeThrift decodes the struct at the start of data, and returns its length.
// It walks the bytes first, because the decoder believes the size of any list,
// and follows any nesting until the stack runs out.
func decodeThrift(env *work.Env, data []byte, v any) (n int, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = corrupt("%v", cause)
		}
	}()
	var protocol thrift.CompactProtocol
	w := thriftWalker{Reader: protocol.NewReaderFromBytes(data)}
	if err := w.walk(thrift.STRUCT, 0); err != nil {
		return 0, corrupt("%w", err)
	}
	if err := env.Allow(w.listed, structBytes); err != nil {
		return 0, err
	}
	if err := thrift.NewDecoder(protocol.NewReaderFromBytes(data)).Decode(v); err != nil {
		return 0, corrupt("%w", err)
	}
	return w.BytesRead(), nil
}

type thriftWalker struct {
	thrift.Reader
	listed int // structs in lists
}

func (w *thriftWalker) walk(typ thrift.Type, depth int) (err error) {
	if depth > maxThriftDepth {
		return errors.New("the metadata is nested too deep")
	}
	switch typ {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = w.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = w.ReadInt64()
	case thrift.DOUBLE:
		_, err = w.ReadFloat64()
	case thrift.BINARY:
		_, err = w.ReadBytes()
	case thrift.LIST, thrift.SET:
		var list thrift.List
		if list, err = w.ReadList(); list.Type == thrift.STRUCT {
			w.listed += int(list.Size)
		}
		for i := int32(0); i < list.Size && err == nil; i++ {
			err = w.walk(list.Type, depth+1)
		}
	case thrift.STRUCT:
		for err == nil {
			var field thrift.Field
			if field, err = w.ReadField(); err != nil || field.Type == thrift.STOP {
				break
			}
			if field.Type != thrift.TRUE && field.Type != thrift.FALSE { // which are their own values
				err = w.walk(field.Type, depth+1)
			}
		}
	default:
		err = errors.New("the metadata has a value of an unknown type")
	}
	return err
}
