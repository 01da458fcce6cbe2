// Package nn is the Lua module nn: Torch7's layers, containers and criteria.
//
// The classes are Lua, in the folder lua, since scripts subclass and patch them.
// Each file there is one topic, and is compiled when a script first names one of
// its classes. They reach the loops of package core/nn through the module nn.THNN.
package nn

import (
	"embed"
	"strings"
	"sync"

	"github.com/wicklua/wick/bindings/internal/cudnn"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/nn/internal/thnn"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module nn, for vm.Options. It needs the module torch.
// Requiring it also sets the global nn, and loading a saved model requires it.
func Module() vm.Module { return module() }

// THNN returns the module nn.THNN, the loops under the names of Torch7's C
// library. [Module] brings it along, so list it only to have it without nn.
func THNN() vm.Module { return thnn.Module() }

//go:embed lua/*.lua
var sources embed.FS

// topics lists each file of the folder lua with the names that it defines.
var topics = []struct{ file, names string }{
	{"module", "Module Criterion"},
	{"utils", "utils"},
	{"containers", "Container Sequential Concat DepthConcat Parallel ConcatTable ParallelTable MapTable"},
	{"decorators", "Decorator Bottle WeightNorm Maxout CReLU LayerNormalization"},
	{"gpu", "GPU"},
	{"probes", "DontCast NaN Profile PrintSize"},
	{"linear", "Linear LinearWeightNorm Bilinear LookupTable"},
	{"sparse", "SparseLinear IndexLinear PartialLinear"},
	{"templates", "Euclidean WeightedEuclidean Cosine Kmeans"},
	{"arithmetic", "Add CAdd Mul CMul AddConstant MulConstant Constant GradientReversal ZeroGrad L1Penalty"},
	{"noise", "Dropout SpatialDropout VolumetricDropout WhiteNoise"},
	{"shapes", "Identity Copy Contiguous Reshape View Collapse Squeeze Unsqueeze Transpose Replicate PixelShuffle"},
	{"slices", "Select Narrow Index MaskedSelect OneHot Padding SpatialZeroPadding"},
	{"reductions", "Sum Mean Max Min Normalize"},
	{"transfer", `Threshold ReLU ReLU6 LeakyReLU PReLU RReLU ELU HardTanh Clamp HardShrink SoftShrink SoftPlus SoftSign
		Sigmoid LogSigmoid Tanh TanhShrink Abs Exp Log Sqrt Square Power GatedLinearUnit
		SoftMax SoftMin LogSoftMax SpatialSoftMax SpatialLogSoftMax`},
	{"tables", "SplitTable JoinTable SelectTable NarrowTable FlattenTable ZipTable ZipTableOneToMany CriterionTable"},
	{"combinations", `CAddTable CSubTable CMulTable CDivTable CMaxTable CMinTable CAddTensorTable MixtureTable
		MM MV DotProduct PairwiseDistance CosineDistance`},
	{"convolution", `SpatialConvolution SpatialConvolutionMM SpatialDilatedConvolution SpatialFullConvolution
		VolumetricConvolution VolumetricDilatedConvolution VolumetricFullConvolution TemporalConvolution`},
	{"planewise", `SpatialConvolutionMap SpatialFullConvolutionMap tables SpatialSubSampling SpatialDepthWiseConvolution
		SpatialConvolutionLocal TemporalSubSampling TemporalRowConvolution`},
	{"pooling", `SpatialMaxPooling SpatialDilatedMaxPooling SpatialAveragePooling SpatialAdaptiveMaxPooling
		SpatialAdaptiveAveragePooling SpatialMaxUnpooling SpatialFractionalMaxPooling SpatialLPPooling
		VolumetricMaxPooling VolumetricDilatedMaxPooling VolumetricAveragePooling VolumetricMaxUnpooling
		VolumetricFractionalMaxPooling FeatureLPPooling TemporalMaxPooling TemporalDynamicKMaxPooling`},
	{"resampling", `SpatialUpSamplingNearest SpatialUpSamplingBilinear UpSampling SpatialReflectionPadding
		SpatialReplicationPadding VolumetricReplicationPadding`},
	{"normalization", "BatchNormalization SpatialBatchNormalization VolumetricBatchNormalization SpatialCrossMapLRN"},
	{"contrast", "SpatialSubtractiveNormalization SpatialDivisiveNormalization SpatialContrastiveNormalization"},
	{"convert", "Convert"},
	{"criteria", `MSECriterion WeightedMSECriterion AbsCriterion SmoothL1Criterion L1Cost DistKLDivCriterion BCECriterion
		ClassNLLCriterion SpatialClassNLLCriterion CrossEntropyCriterion MultiCriterion ParallelCriterion ModuleCriterion
		SpatialAutoCropMSECriterion ClassSimplexCriterion DistanceRatioCriterion`},
	{"margins", `MarginCriterion SoftMarginCriterion MultiMarginCriterion MultiLabelMarginCriterion
		MultiLabelSoftMarginCriterion MarginRankingCriterion HingeEmbeddingCriterion L1HingeEmbeddingCriterion
		CosineEmbeddingCriterion`},
	{"jacobian", "Jacobian SparseJacobian"},
	{"hessian", "hessian"},
	{"trainer", "StochasticGradient"},
}

func chunk(file string) *machine.Chunk {
	source, err := sources.ReadFile("lua/" + file + ".lua")
	if err != nil {
		panic(err) // the files are part of the binary
	}
	return machine.Embedded("nn/"+file+".lua", string(source))
}

var module = sync.OnceValue(func() vm.Module {
	kit, explain, saves := chunk("kit"), chunk("explain"), chunk("saves")
	declared := sig.Module{
		Name: "nn", Global: true, Requires: []string{"torch"},
		Init: func(L *machine.Thread, state *luat.State) {
			luacall.Preload(L, thnn.Name, thnn.Module().Builtin.Open)
			cudnn.Install(L)
			for _, prefix := range []string{"nn.", "cudnn."} {
				state.OfferStandIn(prefix, func(L *machine.Thread, name string) *machine.Table { return standIn(L, state, saves, name) })
			}
		},
		Open: func(c *sig.Call, table *machine.Table) error {
			state := c.State
			isDefined := machine.NewFunction(func(L *machine.Thread) int {
				L.Push(machine.Bool(state.Defined(L, L.CheckString(1)) != nil))
				return 1
			})
			c.Host.Annotate(explain.Call(c.L).Function())
			// The topics find the kit here, where listing the module does not.
			c.L.SetField(table.Metatable().Value(), "kit", kit.Call(c.L, table.Value(), isDefined.Value()))
			// In Torch7 each class is a file, which some scripts require by name.
			loaded := c.L.Runtime().Loaded().Value()
			for _, topic := range topics {
				for name := range strings.FieldsSeq(topic.names) {
					c.L.SetField(loaded, "nn."+name, machine.True)
				}
			}
			return nil
		},
	}
	for _, topic := range topics {
		declared.Lazy = append(declared.Lazy, sig.Lazy{Names: strings.Fields(topic.names), Chunk: chunk(topic.file)})
	}
	return declared.Build()
})

// standIn returns the class for saved objects whose own class does not exist.
// It starts as an empty child of nn.Module, and lua/saves.lua does the rest.
func standIn(L *machine.Thread, state *luat.State, saves *machine.Chunk, name string) *machine.Table {
	made := *machine.Local(state.Host, func() *map[string]*machine.Table { return &map[string]*machine.Table{} })
	if made[name] == nil {
		class := state.Placeholder(L, name, state.Class(L, "nn.Module"))
		made[name] = saves.Call(L, L.Require("nn"), class.Value()).Table()
	}
	return made[name]
}
