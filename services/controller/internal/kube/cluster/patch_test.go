package cluster

import "testing"

func TestAPatchCanSetZero(t *testing.T) {
	got, err := JSONPatch{{Operation: "add", Path: "/spec/replicas", Value: int32(0)}, {Operation: "remove", Path: "/a"}}.Data(nil)
	if want := `[{"op":"add","path":"/spec/replicas","value":0},{"op":"remove","path":"/a"}]`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
