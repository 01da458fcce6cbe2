package bridge

import (
	"reflect"

	"github.com/wicklua/wick/vm/machine"
)

// channelMethod returns send, receive or close, if v is a channel that allows it.
func (b *bridge) channelMethod(v reflect.Value, name string) machine.Native {
	if v = reflect.Indirect(v); v.Kind() != reflect.Chan {
		return nil
	}
	switch direction := v.Type().ChanDir(); {
	case name == "receive" && direction&reflect.RecvDir != 0:
		return func(L *machine.Thread) int {
			value, open := b.wait(L, reflect.SelectCase{Dir: reflect.SelectRecv, Chan: v})
			if !open {
				value = reflect.Value{}
			}
			L.Push(b.toLua(L, value))
			L.Push(machine.Bool(open))
			return 2
		}
	case name == "send" && direction&reflect.SendDir != 0:
		return func(L *machine.Thread) int {
			b.wait(L, reflect.SelectCase{Dir: reflect.SelectSend, Chan: v, Send: (&decoder{L: L}).argument(2, v.Type().Elem(), "send")})
			return 0
		}
	case name == "close" && direction&reflect.SendDir != 0:
		return func(*machine.Thread) int {
			v.Close()
			return 0
		}
	}
	return nil
}

// wait does one operation on a channel, unless the run ends first.
func (b *bridge) wait(L *machine.Thread, operation reflect.SelectCase) (received reflect.Value, open bool) {
	ended := reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(b.runtime.Context().Done())}
	chosen, received, open := reflect.Select([]reflect.SelectCase{operation, ended})
	if chosen != 0 {
		L.Raise(b.runtime.Interrupted())
	}
	return received, open
}
