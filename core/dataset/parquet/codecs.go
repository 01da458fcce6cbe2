package parquet

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/wicklua/wick/core/work"
)

// bestRatios bound what a page can expand to, whatever its header claims.
var bestRatios = map[format.CompressionCodec]int{
	format.Uncompressed: 1, format.Snappy: 32, format.Lz4: 256, format.Lz4Raw: 256,
	format.Gzip: 1100, format.Zstd: 1 << 15, format.Brotli: 1 << 21,
}

// codecs keeps the decoder that is costly to make.
type codecs struct{ zstd *zstd.Decoder }

// decompress returns exactly size bytes, in room if they fit.
func (c *codecs) decompress(env *work.Env, codec format.CompressionCodec, room, src []byte, size int) ([]byte, error) {
	ratio, known := bestRatios[codec]
	switch {
	case !known:
		return nil, fmt.Errorf("its compression, %v, is not supported", codec)
	case size < 0 || size > ratio*len(src):
		return nil, corrupt("%d bytes claim to expand to %d", len(src), size)
	}
	dst, err := sized(env, room, size)
	if err != nil || size == 0 {
		return dst, err
	}
	n, err := c.expand(codec, dst[:size:size], src)
	if err != nil {
		return nil, corrupt("%w", err)
	}
	if n != size {
		return nil, corrupt("it expands to %d bytes, not %d", n, size)
	}
	return dst, nil
}

func (c *codecs) expand(codec format.CompressionCodec, dst, src []byte) (n int, err error) {
	switch codec {
	case format.Snappy:
		if n, err = snappy.DecodedLen(src); err == nil && n == len(dst) {
			_, err = snappy.Decode(dst, src)
		}
		return n, err
	case format.Zstd:
		if c.zstd == nil { // with one decoder it starts no goroutine, and needs no Close
			if c.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
				return 0, err
			}
		}
		out, err := c.zstd.DecodeAll(src, dst[:0])
		return copy(dst, out), err
	case format.Gzip:
		r, err := gzip.NewReader(bytes.NewReader(src))
		if err != nil {
			return 0, err
		}
		return io.ReadFull(r, dst)
	case format.Brotli:
		return io.ReadFull(brotli.NewReader(bytes.NewReader(src)), dst)
	case format.Lz4: // Hadoop framed its blocks, and others who wrote this codec did not
		if expandFramed(dst, src) {
			return len(dst), nil
		}
		fallthrough
	case format.Lz4Raw:
		return lz4.UncompressBlock(src, dst)
	}
	return copy(dst, src), nil
}

// expandFramed reads LZ4 blocks that each follow their two sizes.
func expandFramed(dst, src []byte) bool {
	for len(src) >= 8 {
		size, packed := int(binary.BigEndian.Uint32(src)), int(binary.BigEndian.Uint32(src[4:]))
		if size > len(dst) || packed > len(src)-8 {
			return false
		}
		if n, err := lz4.UncompressBlock(src[8:8+packed], dst[:size]); err != nil || n != size {
			return false
		}
		dst, src = dst[size:], src[8+packed:]
	}
	return len(dst) == 0
}
