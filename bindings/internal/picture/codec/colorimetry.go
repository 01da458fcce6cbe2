package codec

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
)

// Colorimetry is what a file says about the meaning of its levels. Nothing here
// applies it, but it can be carried from one file to the next.
type Colorimetry struct {
	// Gamma is a PNG's exponent, such as 0.45455, or 0.
	Gamma float64
	// Profile is an ICC profile, or nil.
	Profile []byte
}

const (
	pngSignatureLength = 8
	pngHeaderLength    = pngSignatureLength + 25
	gammaUnit          = 1e5
	maxProfileBytes    = 1 << 24
)

// DecodeColorimetry returns what a PNG or a JPEG records. Like other readers, it
// passes over a record that is damaged.
func DecodeColorimetry(data []byte) Colorimetry {
	switch format, _ := sniff(data); format {
	case PNG:
		return pngColorimetry(data[min(len(data), pngSignatureLength):])
	case JPEG:
		return Colorimetry{Profile: jpegProfile(data[2:])}
	}
	return Colorimetry{}
}

func pngColorimetry(chunks []byte) (c Colorimetry) {
	const frame = 12 // a chunk's length, name and checksum
	inflated := false
	for len(chunks) >= frame && uint64(binary.BigEndian.Uint32(chunks)) <= uint64(len(chunks)-frame) {
		name, body := string(chunks[4:8]), chunks[8:][:binary.BigEndian.Uint32(chunks)]
		if name == "gAMA" && len(body) == 4 {
			c.Gamma = float64(binary.BigEndian.Uint32(body)) / gammaUnit
		} else if name == "iCCP" && !inflated {
			_, packed, _ := bytes.Cut(body, []byte{0, 0})
			c.Profile, inflated = inflate(packed), true
		}
		chunks = chunks[frame+len(body):]
	}
	return c
}

func inflate(packed []byte) []byte {
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(r, maxProfileBytes))
	if err != nil || len(data) == maxProfileBytes {
		return nil
	}
	return data
}

// jpegProfile joins the pieces of a profile, each of which has two bytes of numbering.
func jpegProfile(segments []byte) (profile []byte) {
	const app2, startOfScan = 0xe2, 0xda
	for len(segments) >= 4 && segments[0] == 0xff && segments[1] != startOfScan {
		end := min(max(2+int(binary.BigEndian.Uint16(segments[2:])), 4), len(segments))
		if piece, ok := bytes.CutPrefix(segments[4:end], []byte("ICC_PROFILE\x00")); ok && segments[1] == app2 && len(piece) > 2 {
			profile = append(profile, piece[2:]...)
		}
		segments = segments[end:]
	}
	return profile
}

// pngChunks returns the chunks that follow a PNG's header.
func (c Colorimetry) pngChunks() (chunks []byte) {
	add := func(named []byte) {
		chunks = append(binary.BigEndian.AppendUint32(chunks, uint32(len(named)-4)), named...)
		chunks = binary.BigEndian.AppendUint32(chunks, crc32.ChecksumIEEE(named))
	}
	if c.Gamma > 0 {
		add(binary.BigEndian.AppendUint32([]byte("gAMA"), uint32(min(math.Round(c.Gamma*gammaUnit), math.MaxInt32))))
	}
	if len(c.Profile) > 0 {
		named := bytes.NewBufferString("iCCPicc\x00\x00")
		w := zlib.NewWriter(named)
		_, _ = w.Write(c.Profile) // A buffer cannot fail.
		_ = w.Close()
		add(named.Bytes())
	}
	return chunks
}

// splicer writes extra after the first bytes that pass through it.
type splicer struct {
	w      io.Writer
	before int
	extra  []byte
}

func (s *splicer) Write(p []byte) (int, error) {
	if len(s.extra) == 0 || len(p) < s.before {
		s.before -= len(p)
		return s.w.Write(p)
	}
	_, err := s.w.Write(bytes.Join([][]byte{p[:s.before], s.extra, p[s.before:]}, nil))
	s.extra = nil
	return len(p), err
}
