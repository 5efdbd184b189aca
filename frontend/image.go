package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// image is the initial value of a static object. Bytes past its end are zero.
type image struct {
	bytes    []byte
	pointers map[int64]ir.Operand // the constants that have an origin, by offset
}

// maxImage limits the initialised bytes of one object.
const maxImage = 64 << 20

// staticInitializer evaluates the initialiser of a static object, and completes its type.
func (l *lowerer) staticInitializer(t *ctype.Type, n *cc.Initializer, at cc.Node) (*image, *ctype.Type) {
	var c *contents
	outer := l.foldsLoads
	l.foldsLoads = true
	l.aside(func() { c = l.initializer(t, n, at) })
	l.foldsLoads = outer
	if c.end > maxImage {
		l.fail(at, "an initialiser is larger than %d bytes", maxImage)
	}
	im := &image{bytes: make([]byte, c.end)}
	for _, it := range c.items {
		if c.overlaps && len(im.pointers) > 0 {
			for i := range it.size() {
				delete(im.pointers, it.offset+i)
			}
		}
		l.paint(im, it)
	}
	return im, c.typ
}

// paint writes one item into an image.
func (l *lowerer) paint(im *image, it item) {
	bytes, op, bigEndian := im.bytes[it.offset:it.offset+it.size()], it.value.op, l.program.BigEndian
	switch {
	case it.value.typ == nil:
		clear(bytes)
	case it.typ.Exotic || it.field != nil && it.field.Unit > 8:
		// Every access to such a value is Unsupported.
	case op.Reg != 0 || it.field != nil && !isNumber(op):
		l.fail(it.node, "the initialiser of a static object is not constant")
	case it.field != nil:
		bigEndian = l.target.ABI.FieldsBigEndian()
		unit := ir.Const(len(bytes)*8, getInteger(bytes, bigEndian))
		putInteger(bytes, l.insertField(it.field, unit, op).Bits, bigEndian)
	case it.typ.IsScalar():
		if putInteger(bytes, op.Bits, bigEndian); op.Origin != 0 {
			put(&im.pointers, it.offset, op)
		}
	default:
		l.paintCopy(im, it)
	}
}

// paintCopy copies a string, a compound literal or a const aggregate into an image.
func (l *lowerer) paintCopy(im *image, it item) {
	source, from := l.constantImage(it.value.op), int64(it.value.op.Bits)
	if source == nil {
		l.fail(it.node, "the initialiser of a static object is not constant")
	}
	copy(im.bytes[it.offset:], source.read(from, it.size()))
	for offset, pointer := range source.pointers {
		if from <= offset && offset < from+it.size() {
			put(&im.pointers, it.offset+offset-from, pointer)
		}
	}
}

// constantImage returns the image of the unchanging object that an address points into, or nil.
func (l *lowerer) constantImage(address ir.Operand) *image {
	if s := l.symbolAt(address); s != nil && (s.readOnly() || s.unnamed) {
		return s.image
	}
	return nil
}

// knownContents returns the scalar at a place, if a constant expression may use it.
func (l *lowerer) knownContents(place value) (ir.Operand, bool) {
	if !l.foldsLoads || place.field != nil {
		return ir.Operand{}, false
	}
	im, offset := l.constantImage(place.op), int64(place.op.Bits)
	if im == nil {
		return ir.Operand{}, false
	}
	if pointer, ok := im.pointers[offset]; ok {
		return pointer, int(pointer.Width) == place.typ.Bits()
	}
	return ir.Const(place.typ.Bits(), getInteger(im.read(offset, place.typ.Size()), l.program.BigEndian)), true
}

func (im *image) read(offset, size int64) []byte {
	bytes := make([]byte, size)
	copy(bytes, im.bytes[min(offset, int64(len(im.bytes))):])
	return bytes
}

func putInteger(bytes []byte, bits uint64, bigEndian bool) {
	for i := range bytes {
		bytes[i] = byte(bits >> byteShift(i, len(bytes), bigEndian))
	}
}

func getInteger(bytes []byte, bigEndian bool) (bits uint64) {
	for i, b := range bytes {
		bits |= uint64(b) << byteShift(i, len(bytes), bigEndian)
	}
	return bits
}

// byteShift returns how far up in an integer of size bytes lies the one at offset i.
func byteShift(i, size int, bigEndian bool) int {
	if bigEndian {
		return (size - 1 - i) * 8
	}
	return i * 8
}
