package rocks

import (
	"slices"
	"strings"
)

// known is a rock that can be installed by name, at a commit that has been run on wick.
type known struct {
	name       string
	module     string // what scripts require, up to the first dot
	repository string // on GitHub
	commit     string
}

func (k known) url() string { return "https://github.com/" + k.repository }

// Penlight and Moses are at the releases of Torch7's day, for which its programs were written.
var catalogue = []known{
	{name: "argcheck", module: "argcheck", repository: "torch/argcheck", commit: "b3b32c060c4269c25d11cf9f983c291d9448e1ee"},
	{name: "argparse", module: "argparse", repository: "luarocks/argparse", commit: "27967d7b52295ea7885671af734332038c132837"},
	{name: "autograd", module: "autograd", repository: "twitter/torch-autograd", commit: "4bc278a4169e13b928b54ef5c4a723267c6e0a04"},
	{name: "class", module: "class", repository: "torch/class", commit: "e2e4cd24aad5c707e42481367eb8de30f437df0f"},
	{name: "classic", module: "classic", repository: "deepmind/classic", commit: "f1adac7b837850cc0783c44ed5a9a91001b334aa"},
	{name: "csvigo", module: "csvigo", repository: "clementfarabet/lua---csv", commit: "b06229bffbffc330152e60aeb7efffd33ad72745"},
	{name: "dataload", module: "dataload", repository: "Element-Research/dataload", commit: "8da729a67fcf17c62ede697e77a82c70b7f5fd00"},
	{name: "dpnn", module: "dpnn", repository: "Element-Research/dpnn", commit: "c0a8ca6f06e80fd39d69230549844cd66f71bc9f"},
	{name: "inspect", module: "inspect", repository: "kikito/inspect.lua", commit: "a8ca3120dfec48801036eaeff9335ab7a096dd24"},
	{name: "luassert", module: "luassert", repository: "lunarmodules/luassert", commit: "a1c4902b0528d90f04214e2f334a01c2fb747bce"},
	{name: "moses", module: "moses", repository: "Yonaba/Moses", commit: "750e186907cc5e15501f1c93cd098dab2e918728"},
	{name: "nninit", module: "nninit", repository: "Kaixhin/nninit", commit: "d9c41e8f1125d3558efa4bb57c5a195abd4378bc"},
	{name: "optnet", module: "optnet", repository: "fmassa/optimize-net", commit: "d380df067126f14ea3e1a0d35f21c322e957e804"},
	{name: "penlight", module: "pl", repository: "lunarmodules/Penlight", commit: "6d108e6a699fbafd5dace1019d03f4b4b18231fa"},
	{name: "rnn", module: "rnn", repository: "Element-Research/rnn", commit: "ba937a08f26e116db98b5cd6a690f49ea8f8316e"},
	{name: "say", module: "say", repository: "lunarmodules/say", commit: "3e1f783d0aa496eb21d16e85b2235335cb9332df"},
	{name: "torch-dataframe", module: "Dataframe", repository: "AlexMili/torch-dataframe", commit: "51f2ca56beb66e315622a8beaad1322370e4e8b7"},
	{name: "torch-rnn", module: "torch-rnn", repository: "jcjohnson/torch-rnn", commit: "6e72b866e0a7fe544b7de2d9951063c9c11c00e3"},
	{name: "torchnet", module: "torchnet", repository: "torchnet/torchnet", commit: "c87fa3cf9ad9a4d99ce6c9ce93b5f0603a8ce91e"},
	{name: "torchx", module: "torchx", repository: "nicholas-leonard/torchx", commit: "28026768231c0bea73a4a4eaede5a90324be1404"},
	{name: "totem", module: "totem", repository: "deepmind/torch-totem", commit: "21240faf12ee7db95d7adc41760a04ec4ca036d0"},
}

// builtIn are the rocks that wick stands for. sundown only colours argcheck's
// help, which does without it.
var builtIn = strings.Fields(`bit32 cudnn cunn cutorch cwrap display dok gnuplot graph graphicsmagick hdf5 image inn loadcaffe
	lua lua-cjson luabitop luaffi luafilesystem luautf8 md5 nn nngraph nnx optim paths stn stnbhwd sundown sys tds threads torch
	trepl xlua`)

func isBuiltIn(name string) bool { return slices.Contains(builtIn, strings.ToLower(name)) }

// lookUp finds a rock by its own name or its module's.
func lookUp(name string) (known, bool) {
	i := slices.IndexFunc(catalogue, func(k known) bool { return strings.EqualFold(name, k.name) || name == k.module })
	if i < 0 {
		return known{}, false
	}
	return catalogue[i], true
}

// Known returns the names that [Store.Install] takes, in order.
func Known() []string {
	names := make([]string, len(catalogue))
	for i, k := range catalogue {
		names[i] = k.name
	}
	return names
}

// Providing returns the name of the known rock that has a module, such as
// "penlight" for "pl.path", or "".
func Providing(module string) string {
	root, _, _ := strings.Cut(module, ".")
	if k, ok := lookUp(root); ok && k.module == root {
		return k.name
	}
	return ""
}
