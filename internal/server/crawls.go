package server

import (
	"net/http"
	"slices"
)

type crawlView struct {
	record
	URL string `json:"url"` // the first start URL
}

type crawlList struct {
	Crawls []crawlView `json:"crawls"`
}

func viewOf(r record) crawlView {
	view := crawlView{record: r}
	if len(r.Request.URLs) > 0 {
		view.URL = r.Request.URLs[0]
	}
	return view
}

func (s *Server) onJob(handle func(http.ResponseWriter, *http.Request, *job) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		j := s.jobs.find(r.PathValue("id"))
		if j == nil {
			return refuse(http.StatusNotFound, "there is no such crawl; one that has ended is kept for %s at most", s.config.KeepFor)
		}
		return handle(w, r, j)
	}
}

func (s *Server) createCrawl(w http.ResponseWriter, r *http.Request) error {
	request, err := readRequest(w, r)
	if err == nil {
		err = request.check(&s.config.Bounds, &s.config.Crawler)
	}
	if err != nil {
		return err
	}
	j, err := s.jobs.add(&request)
	if err != nil {
		return err
	}
	w.Header().Set("Location", "/v1/crawls/"+j.ID)
	return answer(w, http.StatusCreated, viewOf(s.jobs.snapshot(j)[0]))
}

func (s *Server) listCrawls(w http.ResponseWriter, _ *http.Request) error {
	list := crawlList{Crawls: []crawlView{}}
	for _, r := range slices.Backward(s.jobs.snapshot()) {
		view := viewOf(r)
		view.Request = nil // each may be a megabyte
		list.Crawls = append(list.Crawls, view)
	}
	return answer(w, http.StatusOK, list)
}

func (s *Server) showCrawl(w http.ResponseWriter, _ *http.Request, j *job) error {
	return answer(w, http.StatusOK, viewOf(s.jobs.snapshot(j)[0]))
}

func (s *Server) cancelCrawl(w http.ResponseWriter, r *http.Request, j *job) error {
	if err := s.jobs.cancel(r.Context(), j); err != nil {
		return err
	}
	return s.showCrawl(w, r, j)
}
