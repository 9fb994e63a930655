package function

func (r registry) addTimes() {}
