package catalog

import "strings"

// A Slot is the place of one tensor in a weight file.
type Slot struct {
	Name string
	// Count is the number of elements. A broken layer can ask for none, or fewer.
	Count int64
	// Tagged says that a word comes first, which tells how the elements are
	// stored. Otherwise they are float32.
	Tagged bool
}

// Params returns the integer under an id, or the fallback if there is none.
type Params func(id int, fallback int64) int64

// Slots returns the tensors that a layer of this type reads, in order.
func (t *Type) Slots(params Params) []Slot {
	p := plan{or: params}
	switch t.Name {
	case "InnerProduct":
		p.tagged("weight", p.id(2))
		p.rawIf(p.has(1), "bias", p.id(0))
		p.rawIf(p.has(8), "weight_scales", p.id(0))
		p.rawIf(p.has(8), "input_scale", 1)
	case "Embed":
		p.tagged("weight", p.id(3))
		p.rawIf(p.has(2), "bias", p.id(0))
		p.rawIf(p.has(18), "weight_scale", 1)
	case "BatchNorm":
		for _, name := range []string{"slope", "mean", "variance", "bias"} {
			p.raw(name, p.id(0))
		}
	case "Bias":
		p.raw("bias", p.id(0))
	case "PReLU":
		p.raw("slope", p.id(0))
	case "Normalize":
		p.raw("scale", p.id(3))
	case "Padding":
		p.rawIf(p.has(6), "values", p.id(6))
	case "Scale":
		if p.id(0) != -233 {
			p.raw("scale", p.id(0))
			p.rawIf(p.has(1), "bias", p.id(0))
		}
	case "InstanceNorm", "LayerNorm", "RMSNorm":
		p.rawIf(p.or(2, 1) != 0, "gamma", p.id(0))
		p.rawIf(p.or(2, 1) != 0 && t.Name != "RMSNorm", "beta", p.id(0))
	case "GroupNorm":
		p.rawIf(p.or(3, 1) != 0, "gamma", p.id(1))
		p.rawIf(p.or(3, 1) != 0, "beta", p.id(1))
	case "Quantize":
		p.raw("scale", p.or(0, 1))
	case "Dequantize":
		p.raw("scale", p.or(0, 1))
		p.rawIf(p.has(1), "bias", p.id(1))
	case "Requantize":
		p.raw("scale_in", p.or(0, 1))
		p.raw("scale_out", p.or(1, 1))
		p.rawIf(p.has(2), "bias", p.id(2))
	case "MemoryData":
		p.memoryData()
	case "RNN":
		p.recurrent(1, 1, p.id(0))
	case "GRU":
		p.recurrent(3, 4, p.id(0))
	case "LSTM":
		p.recurrent(4, 4, p.or(3, p.id(0)))
	case "Gemm":
		p.gemm()
	case "MultiHeadAttention":
		p.attention()
	default:
		if t.Convolves() {
			p.convolution(t)
		}
	}
	return p.slots
}

// Convolves reports whether the type is a convolution or a deconvolution.
func (t *Type) Convolves() bool { return t.Fields[6].Name == "weight_data_size" }

// plan gathers the slots of one layer.
type plan struct {
	or    Params
	slots []Slot
}

func (p *plan) id(id int) int64 { return p.or(id, 0) }
func (p *plan) has(id int) bool { return p.id(id) != 0 }

func (p *plan) tagged(name string, sizes ...int64) {
	p.slots = append(p.slots, Slot{name, Product(sizes...), true})
}

func (p *plan) raw(name string, sizes ...int64) {
	p.slots = append(p.slots, Slot{name, Product(sizes...), false})
}

func (p *plan) rawIf(present bool, name string, sizes ...int64) {
	if present {
		p.raw(name, sizes...)
	}
}

// Product multiplies sizes. It stops at a number beyond any file, and returns
// a negative size as it is.
func Product(sizes ...int64) int64 {
	const beyond = 1 << 56
	product := int64(1)
	for _, size := range sizes {
		switch {
		case size < 0:
			return size
		case size > 0 && product > beyond/size:
			product = beyond
		default:
			product *= size
		}
	}
	return product
}

func (p *plan) convolution(t *Type) {
	if id, ok := t.ID("dynamic_weight"); ok && p.has(id) {
		return
	}
	p.tagged("weight", p.id(6))
	p.rawIf(p.has(5), "bias", p.id(0))
	if _, ok := t.ID("int8_scale_term"); !ok {
		return
	}
	term := p.id(8)
	scales, quantized := p.id(0), term != 0
	if strings.Contains(t.Name, "DepthWise") {
		perGroup, shared := term == 1 || term == 101, term == 2 || term == 102
		scales, quantized = 1, perGroup || shared
		if perGroup {
			scales = p.or(7, 1)
		}
	}
	p.rawIf(quantized, "weight_scales", scales)
	p.rawIf(quantized, "input_scale", 1)
	p.rawIf(term > 100, "output_scale", 1)
}

func (p *plan) memoryData() {
	sizes := []int64{p.id(0), p.id(1), p.id(2), p.id(11)}
	for len(sizes) > 0 && sizes[len(sizes)-1] == 0 {
		sizes = sizes[:len(sizes)-1]
	}
	if len(sizes) > 0 {
		p.slots = append(p.slots, Slot{"data", Product(sizes...), p.or(21, 1) == 0})
	}
}

func (p *plan) recurrent(gates, biases, hidden int64) {
	outputs, directions := p.id(0), int64(1)
	if p.id(2) == 2 {
		directions = 2
	}
	p.tagged("weight_xc", p.id(1))
	p.tagged("bias_c", biases, hidden, directions)
	p.tagged("weight_hc", gates, hidden, outputs, directions)
	if hidden != outputs {
		p.tagged("weight_hr", hidden, outputs, directions)
	}
	p.rawIf(p.has(8), "weight_xc_scales", gates, hidden, directions)
	p.rawIf(p.has(8), "weight_hc_scales", gates, hidden, directions)
}

// A matrix is a weight that block quantization may apply to.
type matrix struct {
	name         string
	rows, inputs int64
}

// blocks is the block quantization that id 18 asks for. With no bits, there is none.
type blocks struct {
	bits, size  int64
	inputScales bool
}

func (p *plan) blocks() blocks {
	term := p.id(18)
	bits, scaled, size := term/100, term/10%10, term%10
	if bits != 4 && bits != 6 && bits != 8 || scaled > 1 || size > 2 {
		return blocks{}
	}
	return blocks{bits, 32 << size, scaled == 1}
}

func (p *plan) matrix(m matrix) {
	if bits := p.blocks().bits; bits != 0 {
		m.inputs = (m.inputs*bits + 7) / 8
	}
	p.tagged(m.name, m.rows, m.inputs)
}

func (p *plan) blockScales(matrices ...matrix) {
	b := p.blocks()
	for _, m := range matrices {
		p.raw(m.name+"_scales", m.rows, (m.inputs+b.size-1)/b.size)
	}
	for _, m := range matrices {
		p.rawIf(b.inputScales, m.name+"_input_scales", m.inputs)
	}
}

func (p *plan) gemm() {
	m, n, k := p.id(7), p.id(8), p.id(9)
	constantA, constantB, b := p.id(4) == 1, p.id(5) == 1, matrix{"B", n, k}
	if constantA {
		p.tagged("A", m, k)
	}
	if constantB {
		p.matrix(b)
	}
	if broadcast := p.id(10); p.id(6) == 1 && broadcast != -1 {
		p.tagged("C", map[int64]int64{0: 1, 1: m, 2: m, 3: Product(m, n), 4: n}[broadcast])
	}
	if p.blocks().bits == 0 {
		p.rawIf(p.has(18) && constantA, "A_scales", m)
		p.rawIf(p.has(18) && constantB, "B_scale", 1)
	} else if constantB {
		p.blockScales(b)
	}
}

func (p *plan) attention() {
	embed := p.id(0)
	query := p.id(2) / max(embed, 1)
	matrices := []matrix{{"q", embed, query}, {"k", embed, p.or(3, embed)}, {"v", embed, p.or(4, embed)}, {"out", query, embed}}
	for _, m := range matrices {
		p.matrix(m)
		p.raw(m.name+"_bias", m.rows)
	}
	if p.blocks().bits != 0 {
		p.blockScales(matrices...)
	} else if p.has(18) {
		for _, m := range matrices[:3] {
			p.raw(m.name+"_scales", embed)
		}
		p.raw("out_scale", 1)
	}
}
